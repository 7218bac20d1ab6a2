import type { IncomingHttpHeaders, ServerHttp2Session, ServerHttp2Stream } from "node:http2";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import { closeGently } from "../http/close_gently.ts";
import { type Cut, ProxyError } from "../http/failures.ts";
import { errorReply } from "../http/message.ts";
import { mendOnDeno } from "../../base/runtime/deno_http2.ts";
import { watchForReset } from "../../base/runtime/node_http2.ts";
import { reset } from "../http2/outgoing_body.ts";
import {
  adopt,
  CONNECTION_WINDOW_BYTES,
  ENHANCE_YOUR_CALM,
  http2,
  isHeadTooLarge,
  isOpen,
  NO_ERROR,
  REFUSED_STREAM,
  SESSION_OPTIONS,
} from "../http2/session.ts";
import { timeHeads } from "./http2_head_timer.ts";
import { Http2Link, type StreamCarrier } from "./http2_link.ts";
import { clientIp, connectionId, type Inbound, type Port, type Served } from "./inbound.ts";
import type { Ending } from "./link.ts";
import { serve } from "./web_app.ts";

/**
 * How many streams a client may reset at once, and how many more each second. Each costs a call, and none counts as open.
 * Both are just under the runtimes' own limits, at which they fail the connection with all its open streams.
 */
const RESETS = { burst: 900, perSecond: 30 };

const ANY_STREAM = 2 ** 31 - 1;

/** How long a client has to show that it has heard a GOAWAY. */
const LEAVING_MS = 1000;

/** A client's HTTP/2 connection. Its requests run side by side, each on a stream of its own. */
export class Http2Connection implements Served, StreamCarrier {
  readonly id: number = connectionId();
  readonly ip: string;
  readonly inbound: Inbound;
  readonly port: Port;
  readonly #session: ServerHttp2Session;
  /** Those whose streams are open. */
  readonly #links = new Set<Http2Link>();
  /** When the resets so far will all have been made up for, by `performance.now()`. */
  #calmAt = 0;
  #isOpen = true;
  #isLeaving = false;

  constructor(inbound: Inbound, first: Uint8Array, port: Port) {
    const { socket } = this.inbound = inbound;
    this.ip = clientIp(inbound);
    this.port = port;
    socket.pause().unshift(first);
    const session = this.#session = mendOnDeno(http2().performServerHandshake(socket, SESSION_OPTIONS), socket);
    session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
    const timer = port.headMs === undefined ? undefined : setTimeout(() => this.destroy(), port.headMs);
    session.once("remoteSettings", () => clearTimeout(timer));
    if (port.headMs !== undefined) timeHeads(session, port.headMs, () => this.destroy());
    // A session that fails has told its client why, and also closes.
    session.on("error", () => {}).on("stream", this.#opened).on("close", () => closeGently(socket));
    socket.on("end", () => this.destroy()).on("close", () => clearTimeout(timer));
    if (socket !== inbound.tcp) this.onClose(watchForReset(inbound.tcp, () => this.destroy()));
  }

  get isIdle(): boolean {
    return this.#links.size === 0 && this.inbound.socket.writableLength === 0;
  }

  onClose(release: () => void): void {
    const { socket } = this.inbound;
    if (socket.destroyed) release();
    else socket.once("close", release);
  }

  /** Through the socket, since destroying the session makes some runtimes end its streams as if they were whole. */
  destroy(): void {
    this.#isOpen = false;
    this.inbound.socket.destroy();
    for (const link of this.#links) link.end("left");
  }

  /** In two steps, so that a request which is already on its way is still served (RFC 9113, 6.8). */
  goAway(): void {
    const session = this.#session;
    if (this.#isLeaving || session.destroyed) return;
    this.#isLeaving = true;
    session.goaway(NO_ERROR, ANY_STREAM);
    const timer = setTimeout(() => session.close(), LEAVING_MS);
    // This is also called if the session ends first.
    session.ping(() => {
      clearTimeout(timer);
      session.close();
    });
  }

  cut({ mode }: Cut, ending: Ending): void {
    const { socket, tcp } = this.inbound;
    this.#isOpen = false;
    for (const link of this.#links) link.end(ending);
    if (mode === "close") closeGently(socket);
    else if (!tcp.destroyed) tcp.resetAndDestroy();
  }

  readonly #opened = (stream: ServerHttp2Stream, head: IncomingHttpHeaders, _flags: number, raw?: string[]): void => {
    adopt(stream);
    if (!this.#isOpen) return reset(stream, REFUSED_STREAM);
    if (!isOpen(stream)) return this.#countReset();
    if (isHeadTooLarge(raw!)) return reset(stream, ENHANCE_YOUR_CALM);
    const link = keepShape(new Http2Link(stream, head, raw!, this));
    this.#links.add(link);
    const closed = (): void => {
      if (!this.#links.delete(link)) return;
      if (link.ending === undefined || link.ending === "complete" && stream.rstCode) this.#countReset();
      link.end("left");
    };
    // A stream that is reset with its body unread does not close until that has been read.
    stream.on("aborted", closed).on("close", closed);
    if (link.target[0] === "/" || link.target === "*") serve(this.port.handler, link);
    else link.send(errorReply(new ProxyError("bad-target", "on HTTP/2, a request needs a path")));
  };

  /** Calls that a fault makes time out are reset too, so those that are open still get their answers. */
  #countReset(): void {
    const now = performance.now();
    this.#calmAt = Math.max(this.#calmAt, now) + 1000 / RESETS.perSecond;
    const resets = (this.#calmAt - now) / 1000 * RESETS.perSecond;
    if (resets <= RESETS.burst || !this.#isOpen || this.inbound.socket.destroyed) return;
    this.port.warn(`closing an HTTP/2 connection whose client has reset over ${RESETS.burst} streams in a short time`);
    this.goAway();
  }
}
