import type { ClientHttp2Session } from "node:http2";
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { reason } from "../../base/reason.ts";
import { mendOnDeno } from "../../base/runtime/deno_http2.ts";
import { CONNECTION_WINDOW_BYTES, http2, MAX_STREAMS, UPSTREAM_OPTIONS } from "../http2/session.ts";
import { type Destination, dial } from "./dial.ts";
import { isConnected } from "./open_socket.ts";
import { IDLE_MS } from "./pool.ts";

/** Stream ids are never used again, and run out soon after this many. */
const STREAMS_IN_ALL = 1e9;

/** How long an upstream that chose HTTP/1.1 in the TLS handshake is not asked again. */
const DECLINED_MS = 60_000;

/** The upstream was reached, and has seen no request. */
export class NoHttp2 extends Error {
  constructor(
    why = "it did not answer in HTTP/2, which gRPC and upstream.http2 need; check the port, and http against https",
  ) {
    super(why);
  }
}

/** An HTTP/2 connection to an upstream. */
export interface Http2Upstream {
  readonly session: ClientHttp2Session;
  readonly socket: Socket;
  /** How many streams the upstream allows at once. */
  limit: number;
  open: number;
  opened: number;
  /** When it last became idle; 0 if it never has, and so cannot have gone stale. */
  idleSince: number;
  /** Once the upstream has said that it is leaving: why, and the last stream that it will handle. */
  goaway?: { code: number; lastStreamId: number };
}

/** A destination that has its own way to get a socket, which may be connected already. */
interface Opener extends Pick<Destination, "target"> {
  open(): Socket;
}

/** The HTTP/2 connections to one destination: one, and more when its streams are all in use. */
export class Http2Pool {
  readonly #destination: Destination | Opener;
  readonly #idleMs: number;
  readonly #sockets = new Set<Socket>();
  readonly #ready = new Set<Http2Upstream>();
  #connecting?: Promise<void>;
  #declinedUntil = 0;
  #sweeper?: ReturnType<typeof setTimeout>;
  #isClosed = false;

  constructor(destination: Destination | Opener, idleMs = IDLE_MS) {
    this.#idleMs = idleMs;
    this.#destination = destination;
  }

  get isEmpty(): boolean {
    return this.#sockets.size === 0 && !this.isDeclined;
  }

  get isDeclined(): boolean {
    return performance.now() < this.#declinedUntil;
  }

  /** A place for one stream, if there is room. */
  take(): Http2Upstream | undefined {
    for (const upstream of this.#ready) {
      const { session, socket, limit, open, opened } = upstream;
      const isOver = opened >= STREAMS_IN_ALL || session.closed || session.destroyed || socket.destroyed;
      if (open >= limit || isOver) continue;
      upstream.open++;
      upstream.opened++;
      return upstream;
    }
  }

  release(upstream: Http2Upstream): void {
    if (--upstream.open > 0) return;
    upstream.idleSince = performance.now();
    if (this.#isClosed) upstream.session.destroy();
  }

  /** Opens one more connection, unless that is under way. It is ready once the upstream has said what it allows. */
  grow(): Promise<void> {
    return this.#connecting ??= this.#connect().finally(() => this.#connecting = undefined);
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#sweeper);
    for (const socket of this.#sockets) socket.destroy();
  }

  async #connect(): Promise<void> {
    const destination = this.#destination;
    const dialled = "open" in destination ? destination.open() : dial(destination, ["h2", "http/1.1"]);
    const { secure, origin } = destination.target;
    const outer = "opened" in dialled ? dialled.socket : dialled;
    this.#sockets.add(outer.on("close", () => this.#sockets.delete(outer)));
    const socket = "opened" in dialled ? await dialled.opened : dialled;
    socket.on("end", () => socket.destroy());
    await new Promise((resolve, reject) => {
      socket.once(secure ? "secureConnect" : "connect", resolve).on("error", reject);
      socket.on("close", () => reject(new Error("it closed the connection")));
      if (("open" in destination || !secure) && isConnected(socket)) resolve(undefined);
    });
    if (socket.errored) throw socket.errored;
    if (secure && (socket as TLSSocket).alpnProtocol !== "h2") {
      this.#declinedUntil = performance.now() + DECLINED_MS;
      socket.destroy();
      throw new NoHttp2();
    }
    const session = mendOnDeno(
      http2().connect(origin, { ...UPSTREAM_OPTIONS, createConnection: () => socket }),
      socket,
    );
    const upstream: Http2Upstream = { session, socket, limit: 0, open: 0, opened: 0, idleSince: 0 };
    // A session that fails also closes, and so do its streams.
    session.on("error", () => {}).on("goaway", (code, lastStreamId) => upstream.goaway = { code, lastStreamId });
    await new Promise<void>((resolve, reject) => {
      const closed = (error?: unknown): void => {
        this.#ready.delete(upstream);
        // It has chosen HTTP/2 in the handshake. In TLS 1.3, only after that can it object to the proxy's certificate.
        reject(new NoHttp2(secure ? reason(error instanceof Error ? error : "it closed the connection") : undefined));
        socket.destroy();
      };
      socket.on("close", closed).prependListener("error", closed);
      session.on("close", closed).on("remoteSettings", ({ maxConcurrentStreams = Infinity }) => {
        // An upstream that allows none refuses the one, where waiting would open connections without end.
        upstream.limit = Math.max(1, Math.min(maxConcurrentStreams, MAX_STREAMS));
        resolve();
      });
    });
    if (session.destroyed || session.closed || socket.destroyed) throw new Error("it closed the connection");
    session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
    this.#ready.add(upstream);
    if (!this.#isClosed && this.#idleMs !== Infinity) this.#sweeper ??= setTimeout(() => this.#sweep(), this.#idleMs);
  }

  #sweep(): void {
    const limit = performance.now() - this.#idleMs;
    for (const { session, open, idleSince } of this.#ready) if (open === 0 && idleSince <= limit) session.destroy();
    this.#sweeper = this.#ready.size > 0 ? setTimeout(() => this.#sweep(), this.#idleMs) : undefined;
  }
}
