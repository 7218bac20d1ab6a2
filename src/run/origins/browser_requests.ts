import type { Origin } from "../../base/origin.ts";
import type { Observer } from "../../engine/journal/observer.ts";
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import type { Aside, Exchange } from "../../engine/proxy/exchange.ts";
import type { Addressee } from "../../net/http/message.ts";
import type { Link } from "../../net/listeners/link.ts";

/** Tells a page's calls from all else that a browser sends, or causes to be sent. */
export class BrowserRequests implements Observer<Exchange> {
  /** The browsers' own ends of their connections. */
  readonly #ports = new Set<number>();
  readonly #origins = new WeakMap<Link, Origin>();
  /** The pages' calls that are under way. */
  readonly #open = new Set<Link>();
  /** Those whose connection a fault has broken before any answer. */
  readonly #cut = new WeakSet<Origin>();

  get isAtWork(): boolean {
    return this.#ports.size > 0;
  }

  connected(localPort: number): void {
    this.#ports.add(localPort);
  }

  sent({ inbound }: Link): boolean {
    return this.#ports.has(inbound?.tcp.remotePort ?? 0);
  }

  /** Goes by the request's own `Sec-Fetch-Dest`, since a document may have the URL of an earlier call. */
  isForAsset(link: Link): boolean {
    return this.sent(link) && (link.headers.get("sec-fetch-dest") ?? "empty") !== "empty";
  }

  /**
   * Chromium sends a call again, even a write, if a connection that it had used before breaks. Whether the page met a fault
   * would then be left to chance, so such a copy is cut too. On a host that the config names, rules apply to assets as ever.
   */
  setAside(link: Link, { service, isIntercepted }: Addressee, origin: Origin): Aside | undefined {
    if (this.#cut.has(origin)) return "cut";
    if (origin.page === "call") this.#origins.set(link, origin);
    const isUnnamed = service === null && isIntercepted;
    return isUnnamed && (origin.page === "asset" || this.#isRelayed(link)) ? "pass" : undefined;
  }

  onStart({ link }: Exchange): void {
    if (this.#origins.has(link)) this.#open.add(link);
  }

  onEnd({ link, sent }: Exchange, record: TrafficRecord): void {
    if (!this.#open.delete(link)) return;
    if (!sent && record.outcome === "dropped" && isFaulted(record)) this.#cut.add(this.#origins.get(link)!);
  }

  /** A dev server that passes a page's call on to the API passes the browser's headers on with it. */
  #isRelayed(link: Link): boolean {
    const isAlike = ({ method, headers }: Link): boolean =>
      method === link.method && headers.get("user-agent") === link.headers.get("user-agent");
    return !this.sent(link) && link.headers.has("sec-fetch-dest") && [...this.#open].some(isAlike);
  }
}
