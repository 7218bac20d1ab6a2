import type { OpenDetail, OpenEntry, OpenPage } from "../../base/api.ts";
import { isoTime } from "../../base/wall_clock.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { pathOf, queryOf } from "../../net/http/request_target.ts";
import { bodiesOf } from "../journal/bodies.ts";
import { BodyRing } from "../journal/body_ring.ts";
import { rounded, toFaults, toTransfer } from "../journal/entry.ts";
import { Flow } from "../journal/flow.ts";
import type { Observer } from "../journal/observer.ts";
import { redactHeaders, redactUrl } from "../../base/redact/redact.ts";
import type { Exchange } from "./exchange.ts";
import { EMPTY_BODY_HASH } from "./request_body.ts";
import { TcpExchange } from "./tcp_exchange.ts";

/** This instance's exchanges that have not ended. */
export class OpenRequests implements Observer<Exchange> {
  /**
   * In no order. A `Map` would rebuild its table all the time, and V8 keeps what the old tables point to until its next
   * full collection, which costs over a tenth of the throughput.
   */
  readonly #open: Exchange[] = [];
  /** Working one out means reading the body, so it is done once. */
  readonly #operations = new WeakMap<Exchange, string | null>();

  onStart(exchange: Exchange): void {
    exchange.openAt = this.#open.push(exchange) - 1;
  }

  onEnd(exchange: Exchange): void {
    if (exchange.ended) this.#remove(exchange);
    else exchange.onEnd(() => this.#remove(exchange));
  }

  get(id: number): Exchange | undefined {
    return this.#open.find((exchange) => exchange.id === id);
  }

  /** Those that wait for a person come first. A limit leaves out streams and sockets before any that has no answer yet. */
  page(lane: string, limit = Infinity): OpenPage {
    const all = this.#open.filter((exchange) =>
      exchange.lane === lane && !(exchange instanceof TcpExchange && exchange.isAnswered)
    );
    const pausedFirst = (a: Exchange, b: Exchange): number => Number(!a.pause) - Number(!b.pause) || a.id - b.id;
    const shown = all.sort((a, b) => Number(!b.sent) - Number(!a.sent) || pausedFirst(a, b)).slice(0, limit)
      .sort(pausedFirst);
    return { entries: shown.map((exchange) => this.#entryOf(exchange)), total: all.length };
  }

  async detail(exchange: Exchange): Promise<OpenDetail> {
    const { received, body, requestFlow, bodyBytes, pause, sent } = exchange;
    const reply = pause?.reply ?? sent;
    const [requestHeaders, responseHeaders] = [received.headers.raw, reply?.headers.raw ?? []];
    let { responseFlow } = exchange;
    // A paused response has yet to pass, so what has come of it is captured here.
    if (pause?.reply?.body instanceof Uint8Array) {
      responseFlow = new Flow(new BodyRing(() => {}, bodyBytes), bodyBytes);
      responseFlow.add(pause.reply.body);
    }
    const flows = bodyBytes > 0 && !sent?.tunnel ? { requestFlow, responseFlow } : {};
    const bodyHash = body ? body.seen.hash : EMPTY_BODY_HASH;
    return {
      ...this.#entryOf(exchange),
      requestHeaders: new HeaderList(redactHeaders(requestHeaders)).toObject(),
      responseHeaders: new HeaderList(redactHeaders(responseHeaders)).toObject(),
      ...await bodiesOf({ ...flows, requestHeaders, responseHeaders, bodyHash }, sent !== undefined),
    };
  }

  #remove({ openAt }: Exchange): void {
    const last = this.#open.pop()!;
    if (openAt < this.#open.length) this.#open[last.openAt = openAt] = last;
  }

  #entryOf(exchange: Exchange): OpenEntry {
    const { id, lane, snapshot, link, received, pause, sent } = exchange;
    const holder = exchange.waits?.holder;
    const url = redactUrl(received.url);
    return {
      id,
      at: isoTime(exchange.startedAt),
      lane: lane || null,
      version: snapshot.info.version,
      host: received.addressee.site.host,
      service: received.addressee.service,
      scheme: received.scheme,
      intercepted: received.addressee.isIntercepted,
      protocol: link.protocol,
      method: received.method,
      path: pathOf(url),
      query: queryOf(url),
      operation: this.#operationOf(exchange),
      state: stateOf(exchange),
      ageMs: rounded(performance.now() - exchange.arrived),
      heldBy: holder ? { rule: holder.rule, fault: holder.fault } : null,
      status: exchange instanceof TcpExchange ? null : (pause?.reply ?? sent)?.status ?? null,
      faults: toFaults(exchange.results ?? []),
      fromClient: toTransfer(exchange.requestFlow),
      toClient: toTransfer(exchange.responseFlow),
      ...exchange instanceof TcpExchange && { tcp: { connection: link.connection } },
    };
  }

  #operationOf(exchange: Exchange): string | null {
    if (this.#operations.has(exchange)) return this.#operations.get(exchange)!;
    const { operation } = exchange.describeCall();
    if (exchange.body?.seen.hash !== null) this.#operations.set(exchange, operation);
    return operation;
  }
}

function stateOf({ pause, waits, sent, spoiled }: Exchange): OpenEntry["state"] {
  if (pause) return "paused";
  // A fault spoils a WebSocket either by closing it or by letting nothing more through.
  if (spoiled && sent?.tunnel && sent.tunnel.closing?.by !== "proxy") return "silenced";
  return waits?.holder ? "held" : sent ? "streaming" : "upstream";
}
