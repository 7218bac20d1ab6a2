import { atMost } from "../deadline.ts";
import { ClientLeft, Cut, ProxyError } from "../http/failures.ts";
import { errorReply, type Reply } from "../http/message.ts";
import type { Link } from "../listeners/link.ts";
import { show } from "../schema/issue.ts";
import { Chain } from "./chain.ts";
import { Exchange } from "./exchange.ts";
import { forward } from "./forward.ts";
import { takeLane } from "./lane_choice.ts";
import type { Services } from "./services.ts";

/** How much of a request that a fault answers is still read for its hash, and how long the answer waits for that. */
const HASHED_BYTES = 1024 * 1024;
const HASH_WAIT_MS = 500;

/** The whole path of a proxied request: capture a snapshot, run its rules, call the upstream, answer. */
export async function handle(link: Link, services: Services): Promise<Response> {
  const arrived = performance.now();
  const { rules } = services;
  const checking = rules.fresh();
  if (checking) await checking;

  const choice = takeLane(link.target, link.headers);
  const snapshot = choice.lane === undefined ? rules.current : rules.lane(choice.lane);
  const exchange = new Exchange(services, link, choice, snapshot ?? rules.current, arrived);
  services.begin(exchange.snapshot);
  exchange.endSpan = (snapshot?.tracer ?? rules.current.tracer)?.start(exchange.request, exchange.snapshot.head.lane);
  link.watch(exchange);

  const outcome = snapshot ? await run(exchange) : unknownLane(choice.lane!, rules.isStale(choice.lane!));
  const isOwn = outcome instanceof Cut || outcome.source !== "upstream";
  if (isOwn || exchange.mayBeSpoiled) await beforeFailing(exchange, outcome, isOwn).catch(asCut);
  if (outcome instanceof Cut) return link.cut(outcome);
  if (exchange.ended) return link.cut(new Cut());
  mark(outcome, exchange);
  return link.send(exchange.sent = outcome);
}

function run(exchange: Exchange): Promise<Reply | Cut> {
  const stops = exchange.snapshot.rules.chain(exchange.request.method, exchange.request.url);
  return (stops.length === 0 ? forward(exchange) : new Chain(exchange, stops).run()).catch(asCut);
}

/** What the verdict needs of a request that is about to fail: its body's hash, and its parallel calls to have arrived. */
async function beforeFailing(exchange: Exchange, outcome: Reply | Cut, isOwn: boolean): Promise<void> {
  const { body, request: { method, url, headers }, services, snapshot, arrived } = exchange;
  // Asking for the body would send a 100, where a drop promises no byte.
  const mayRead = isOwn && !(outcome instanceof Cut && headers.has("expect"));
  if (body?.hash === null && mayRead) await atMost(HASH_WAIT_MS, body.discard(HASHED_BYTES));
  if (!(outcome instanceof Cut) && outcome.status < 400 && !exchange.mayBeSpoiled) return;
  const ms = services.gathering.holdMs(snapshot.head.lane, method, url, arrived);
  if (ms > 0) await exchange.sleep(ms);
}

function asCut(error: unknown): Cut {
  if (error instanceof Cut) return error;
  if (error instanceof ClientLeft) return new Cut();
  throw error;
}

function unknownLane(id: string, stale: boolean): Reply {
  const why = stale ? "this instance cannot load it from the store" : "it was never made, was deleted or has expired";
  return errorReply(new ProxyError("unknown-lane", `there is no lane ${show(id)}: ${why}`));
}

/** The only headers that the proxy adds by itself. */
function mark({ headers }: Reply, { notes, countedLocally, services, snapshot }: Exchange): void {
  let names = "";
  if (notes) {
    for (const { state, fault } of notes) {
      if (state === "fired" || state === "armed") names += `, ${fault}`;
    }
  }
  if (names !== "") headers.append("x-chaos-faults", names.slice(2));
  if (countedLocally || services.rules.isStale(snapshot.head.lane)) headers.append("x-chaos-stale", "true");
}
