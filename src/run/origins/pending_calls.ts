import type { Origin } from "../../base/origin.ts";
import { isLocal } from "../../net/http/loopback.ts";
import type { Target } from "../../net/http/target.ts";

const MAX_PENDING = 5000;

/** Equal calls that are made this close together are taken to arrive in that order. An older one was never sent. */
const TOGETHER_MS = 2000;

/** A call as its probe told of it. */
export interface ToldCall {
  readonly method: string;
  readonly site: Target;
  /** Its path and query. */
  readonly url: string;
  readonly localPort: number | undefined;
  readonly origin: Origin;
  readonly toldAt: number;
}

/** A request that has come to the proxy. */
export interface Arrived {
  readonly method: string;
  readonly url: string;
  /** Where its client meant to connect, or for an absolute target, the host that it names. */
  readonly site: Pick<Target, "hostname" | "port">;
  readonly clientPort: number | undefined;
}

/** The calls whose requests have not come yet. */
export class PendingCalls<Call extends ToldCall> {
  /** Oldest first. */
  readonly #all = new Set<Call>();
  readonly #isOpen: (test: string) => boolean;
  readonly #onMissed: (call: Call) => void;

  /** `onMissed` is told of each whose request will never come. */
  constructor(isOpen: (test: string) => boolean, onMissed: (call: Call) => void) {
    this.#isOpen = isOpen;
    this.#onMissed = onMissed;
  }

  add(call: Call): void {
    if (this.#all.add(call).size > MAX_PENDING) this.#miss(this.#all.values().next().value!);
  }

  take({ method, url, site, clientPort }: Arrived): Call | undefined {
    const onConnection: Call[] = [];
    const alike: Call[] = [];
    for (const call of this.#all) {
      if (call.method !== method) continue;
      if (call.localPort === undefined) {
        if (call.url === url && isSamePlace(call.site, site)) alike.push(call);
      } else if (call.localPort === clientPort) onConnection.push(call);
    }
    const exact = onConnection.filter((call) => call.url === url);
    // A library may still rewrite a path after its probe has seen it.
    const calls = [exact, alike, onConnection.filter((call) => isSamePlace(call.site, site))].find(({ length }) =>
      length
    );
    const newest = calls?.at(-1)!;
    const call = calls?.find(({ toldAt, origin }) =>
      newest.toldAt - toldAt < TOGETHER_MS &&
      (origin.during === newest.origin.during
        ? origin.isFixture === newest.origin.isFixture
        : this.#isOpen(origin.during ?? ""))
    );
    if (call) this.#all.delete(call);
    return call;
  }

  /** Gives up on the call that has found no server. One that asked by another name may yet try its other address. */
  refused({ host }: Target): void {
    const call = [...this.#all].findLast(({ site, localPort }) => site.host === host && localPort === undefined);
    if (call) this.#miss(call);
  }

  giveUp(): void {
    for (const call of this.#all) this.#miss(call);
  }

  #miss(call: Call): void {
    this.#all.delete(call);
    this.#onMissed(call);
  }
}

/** A client may ask for the address that a name has led it to. */
export function isSamePlace(a: Arrived["site"], b: Arrived["site"]): boolean {
  return a.port === b.port && (a.hostname === b.hostname || isLocal(a.hostname) && isLocal(b.hostname));
}
