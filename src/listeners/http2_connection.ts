import type { IncomingHttpHeaders, ServerHttp2Session, ServerHttp2Stream } from "node:http2";
import { keepShape } from "../base/keep_shape.ts";
import { closeGently } from "../http/close_gently.ts";
import { type Cut, ProxyError } from "../http/failures.ts";
import { errorReply } from "../http/message.ts";
import { CONNECTION_WINDOW_BYTES, ENHANCE_YOUR_CALM, http2, SESSION_OPTIONS } from "../http2/runtime.ts";
import { Http2Link, type StreamCarrier } from "./http2_link.ts";
import { clientIp, connectionId, type Inbound, type Port, type Served } from "./inbound.ts";
import { serve } from "./web_app.ts";

/** A stream that its client resets this soon, unanswered, was never wanted. A deadline takes longer. */
const HASTY_MS = 50;

/** How far such streams may outnumber the others. Each costs an upstream call, and none counts as open. */
const MAX_HASTY_RESETS = 1000;

/** The runtime's own limit counts every reset, and would cut off a client whose calls a fault is making time out. */
const NO_RESET_LIMIT = { streamResetBurst: 2 ** 31 - 1, streamResetRate: 2 ** 31 - 1 };

/** A client's HTTP/2 connection. Its requests run side by side, each on a stream of its own. */
export class Http2Connection implements Served, StreamCarrier {
  readonly id: number = connectionId();
  readonly ip: string;
  readonly inbound: Inbound;
  readonly port: Port;
  readonly #session: ServerHttp2Session;
  /** Those whose streams are open. */
  readonly #links = new Set<Http2Link>();
  #hastyResets = 0;
  #isOpen = true;

  constructor(inbound: Inbound, first: Uint8Array, port: Port) {
    const { socket } = this.inbound = inbound;
    this.ip = clientIp(inbound);
    this.port = port;
    socket.pause().unshift(first);
    const session = this.#session = http2().performServerHandshake(socket, { ...SESSION_OPTIONS, ...NO_RESET_LIMIT });
    session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
    const timer = port.headMs === undefined ? undefined : setTimeout(() => this.destroy(), port.headMs);
    session.once("remoteSettings", () => clearTimeout(timer));
    // A session that fails has told its client why, and also closes.
    session.on("error", () => {}).on("stream", this.#opened).on("close", () => closeGently(socket));
    socket.on("end", () => this.destroy()).on("close", () => clearTimeout(timer));
  }

  get isIdle(): boolean {
    return this.#links.size === 0;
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

  goAway(): void {
    this.#session.close();
  }

  cut({ mode }: Cut): void {
    const { socket, tcp } = this.inbound;
    this.#isOpen = false;
    for (const link of this.#links) link.end("cut");
    if (mode === "close") closeGently(socket);
    else if (!tcp.destroyed) tcp.resetAndDestroy();
  }

  readonly #opened = (stream: ServerHttp2Stream, head: IncomingHttpHeaders, _flags: number, raw?: string[]): void => {
    // A stream that fails also closes, and that is all that there is to know.
    stream.on("error", () => {});
    if (!this.#isOpen) return;
    const link = keepShape(new Http2Link(stream, head, raw!, this));
    const openedAt = performance.now();
    this.#links.add(link);
    stream.on("close", () => {
      this.#links.delete(link);
      this.#countClose(!link.isAnswered && performance.now() - openedAt < HASTY_MS);
      link.end("left");
    });
    if (link.target[0] === "/" || link.target === "*") serve(this.port.handler, link);
    else link.send(errorReply(new ProxyError("bad-target", "on HTTP/2, a request needs a path")));
  };

  #countClose(wasHasty: boolean): void {
    this.#hastyResets = Math.max(0, this.#hastyResets + (wasHasty ? 1 : -1));
    if (this.#hastyResets <= MAX_HASTY_RESETS || !this.#isOpen || this.#session.destroyed) return;
    this.#isOpen = false;
    this.port.warn(`closed an HTTP/2 connection that reset more than ${MAX_HASTY_RESETS} streams as it opened them`);
    this.#session.destroy(new Error("too many resets"), ENHANCE_YOUR_CALM);
  }
}
