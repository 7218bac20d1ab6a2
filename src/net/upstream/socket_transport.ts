import { keepShape } from "../../base/runtime/keep_shape.ts";
import { Queue } from "../../base/queue.ts";
import { HeaderList } from "../http/header_list.ts";
import type { ClientConnection, Reply } from "../http/message.ts";
import { type Destination, destinationOf } from "./dial.ts";
import { Http2Call } from "./http2_call.ts";
import { Http2Pool, NoHttp2 } from "./http2_pool.ts";
import type { HttpProxy } from "./http_proxy.ts";
import { Pool } from "./pool.ts";
import { SocketCall } from "./socket_call.ts";
import { type Caller, signsInConnection, type Transport, type UpstreamRequest } from "./transport.ts";

/** One client's own connection to one destination. Its calls take turns, since a second would not be signed in. */
interface Pin {
  readonly pool: Pool;
  readonly queue: Queue;
}

/** Calls upstreams on bare sockets, which, unlike `fetch`, change nothing and can be given up on an upgrade. */
export class SocketTransport implements Transport {
  readonly #shared = new Map<string, Pool>();
  readonly #multiplexed = new Map<string, Http2Pool>();
  readonly #pins = new WeakMap<ClientConnection, Map<string, Pin>>();
  readonly #pinned = new Set<Pool>();

  send(given: UpstreamRequest, caller: Caller): Promise<Reply> {
    const request = given.proxy && !needsTunnel(given) ? addressedTo(given.proxy, given) : given;
    const destination = destinationOf(request);
    const pin = this.#pins.get(request.client)?.get(destination.key) ??
      (signsInConnection(request) ? this.#pin(request.client, destination) : undefined);
    if (!request.http2 || pin && request.http2 === "preferred") return this.#onHttp1(request, caller, destination, pin);
    const pool = poolFor(destination, this.#multiplexed, Http2Pool);
    if (request.http2 === "required") return keepShape(new Http2Call(request, caller, pool)).reply;
    if (pool.isDeclined) return this.#onHttp1(request, caller, destination);
    return new Http2Call(request, caller, pool).reply.catch((error) => {
      if (error instanceof NoHttp2) return this.#onHttp1(request, caller, destination);
      throw error;
    });
  }

  close(): void {
    for (const pool of [...this.#shared.values(), ...this.#multiplexed.values(), ...this.#pinned]) pool.close();
    this.#shared.clear();
    this.#multiplexed.clear();
  }

  #onHttp1(request: UpstreamRequest, caller: Caller, destination: Destination, pin?: Pin): Promise<Reply> {
    const call = keepShape(new SocketCall(request, caller, pin?.pool ?? poolFor(destination, this.#shared, Pool)));
    if (pin) pin.queue.add(() => new Promise<void>((released) => call.start(released)));
    else call.start();
    return call.reply;
  }

  #pin(client: ClientConnection, destination: Destination): Pin {
    const pin = { pool: new Pool(destination, Infinity), queue: new Queue() };
    this.#pins.set(client, (this.#pins.get(client) ?? new Map()).set(destination.key, pin));
    this.#pinned.add(pin.pool);
    client.onClose(() =>
      pin.queue.add(() => Promise.resolve()).then(() => {
        pin.pool.close();
        this.#pinned.delete(pin.pool);
      })
    );
    return pin;
  }
}

/** Many proxies allow a tunnel only for TLS. But to a request that it reads, a proxy gives the `Host` of its URL. */
function needsTunnel({ target, http2, upgrade, headers }: UpstreamRequest): boolean {
  return target.secure || http2 !== undefined || upgrade !== undefined ||
    new HeaderList(headers).get("host")?.toLowerCase() !== target.host;
}

/** RFC 9112, 3.2.2. */
function addressedTo(proxy: HttpProxy, request: UpstreamRequest): UpstreamRequest {
  const url = request.target.origin + (request.url === "*" ? "" : request.url);
  return { ...request, target: proxy.address, url, headers: [...request.headers, ...proxy.headers], proxy: undefined };
}

function poolFor<Kind extends Pool | Http2Pool>(
  destination: Destination,
  pools: Map<string, Kind>,
  Kind: new (destination: Destination) => Kind,
): Kind {
  let pool = pools.get(destination.key);
  if (pool) return pool;
  for (const [key, unused] of pools) if (unused.isEmpty && pools.delete(key)) unused.close();
  pools.set(destination.key, pool = new Kind(destination));
  return pool;
}
