import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { discard } from "../../net/http/body.ts";
import { Channel } from "../../net/http/channel.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { answer, type Reply } from "../../net/http/message.ts";
import { pathOf, queryOf } from "../../net/http/request_target.ts";
import { type Params, parsePattern } from "../../rules/matching/pattern.ts";
import { RouteIndex } from "../../rules/matching/route_index.ts";
import { type Peer, type SocketEvent, tunnelTo, weighEvent } from "../../net/http/tunnel.ts";
import { accepting } from "../../net/websocket/accept.ts";
import type { Caller, Transport, UpstreamRequest } from "../../net/upstream/transport.ts";

const USERS = ["Lisbon", "Osaka", "Nairobi"].map((city, i) => ({
  id: i + 1,
  name: `User ${i + 1}`,
  email: `user${i + 1}@example.com`,
  address: { city },
}));

type Handler = (call: UpstreamRequest, params: Params, caller: Caller) => Reply;

/** The API behind `target: demo`. It runs in this process and opens no port. */
export class Demo implements Transport {
  #commits = 0;
  readonly #ordersByKey = new LRUCache<string, object>({ max: 1000 });
  readonly #router = new RouteIndex<Handler>();

  constructor() {
    const routes: Record<string, Handler> = {
      "GET /": () => answer(200, { name: "chaos-edge demo API", routes: Object.keys(routes) }),
      "GET /users": () => answer(200, USERS),
      "GET /users/:id": (_, { id }) => {
        const user = USERS.find((candidate) => String(candidate.id) === id);
        return user ? answer(200, user) : answer(404, { error: "no such user" });
      },
      "GET /orders": () => answer(200, { commits: this.#commits }),
      "POST /orders": (call) => this.#order(new HeaderList(call.headers).get("idempotency-key")),
      "GET /events": events,
      "GET /ws": echo,
    };
    for (const [key, handler] of Object.entries(routes)) this.#router.add(parsePattern(key), handler);
  }

  async send(call: UpstreamRequest, caller: Caller): Promise<Reply> {
    caller.reachedUpstream = true;
    await discard(call.body);
    const [match] = this.#router.all(call.method, pathOf(call.url));
    const reply = match?.value(call, match.params, caller) ?? answer(404, { error: "no such route; GET / lists them" });
    return { ...reply, body: call.method === "HEAD" ? null : reply.body, source: "upstream" };
  }

  close(): void {}

  #order(key: string | undefined): Reply {
    const known = key && this.#ordersByKey.get(key);
    if (known) return answer(200, known);
    const order = { id: ++this.#commits, commits: this.#commits };
    if (key) this.#ordersByKey.set(key, order);
    return answer(201, order);
  }
}

/** `?count=` events, `?gapMs=` apart. */
function events({ url }: UpstreamRequest, _: Params, caller: Caller): Reply {
  const query = new URLSearchParams(queryOf(url));
  const [count, gapMs] = [Number(query.get("count") ?? 10), Number(query.get("gapMs") ?? 100)];
  const ended = new AbortController();
  caller.onEnd(() => ended.abort());
  async function* stream(): AsyncGenerator<Uint8Array> {
    for (let n = 1; n <= count; n++) {
      await sleep(Math.min(gapMs, 60_000) || 0, undefined, { signal: ended.signal });
      yield new TextEncoder().encode(`id: ${n}\ndata: {"n":${n}}\n\n`);
    }
  }
  const headers = new HeaderList(["content-type", "text/event-stream", "cache-control", "no-store"]);
  return { status: 200, headers, body: stream(), source: "upstream" };
}

function echo({ websocket, headers }: UpstreamRequest): Reply {
  if (!websocket) return answer(426, { error: "this route is a WebSocket" });
  let full: Promise<void> | undefined;
  let makeRoom = (): void => {};
  const events = new Channel<SocketEvent>({
    pause: () => full ??= new Promise((resolve) => makeRoom = resolve),
    resume(): void {
      full = undefined;
      makeRoom();
    },
  });
  const peer: Peer = {
    events,
    send(event): Promise<void> | void {
      const at = performance.now();
      if (event.type !== "pong") {
        events.push(event.type === "ping" ? { ...event, type: "pong", at } : { ...event, at }, weighEvent(event));
      }
      if (event.type === "close") events.close();
      return full;
    },
    end: () => events.close(),
  };
  const accepted = accepting(new HeaderList(headers).get("sec-websocket-key"));
  return { status: 101, headers: accepted, body: null, source: "upstream", tunnel: tunnelTo(peer) };
}
