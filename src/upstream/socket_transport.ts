import { keepShape } from "../base/keep_shape.ts";
import { Queue } from "../base/queue.ts";
import type { ClientConnection, Reply } from "../http/message.ts";
import { type Destination, destinationOf } from "./dial.ts";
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
  readonly #pins = new WeakMap<ClientConnection, Map<string, Pin>>();
  readonly #pinned = new Set<Pool>();

  send(request: UpstreamRequest, caller: Caller): Promise<Reply> {
    const destination = destinationOf(request);
    const pin = this.#pins.get(request.client)?.get(destination.key) ??
      (signsInConnection(request) ? this.#pin(request.client, destination) : undefined);
    const call = keepShape(new SocketCall(request, caller, pin?.pool ?? this.#sharedPool(destination)));
    if (pin) pin.queue.add(() => new Promise<void>((released) => call.start(released)));
    else call.start();
    return call.reply;
  }

  close(): void {
    for (const pool of [...this.#shared.values(), ...this.#pinned]) pool.close();
    this.#shared.clear();
  }

  #sharedPool(destination: Destination): Pool {
    let pool = this.#shared.get(destination.key);
    if (pool) return pool;
    for (const [key, unused] of this.#shared) if (unused.isEmpty && this.#shared.delete(key)) unused.close();
    this.#shared.set(destination.key, pool = new Pool(destination));
    return pool;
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
