import net, { type Socket } from "node:net";
import process from "node:process";
import tls from "node:tls";
import { countDescriptor, hasDescriptorFor, outOfDescriptors } from "../base/descriptors.ts";
import { ProxyError } from "../http/failures.ts";
import type { Target } from "../http/target.ts";

/** Under the 5 s after which many servers close an idle connection, which could lose a request that cannot be resent. */
const IDLE_MS = 4000;

/** Deno trusts a self-signed certificate from NODE_EXTRA_CA_CERTS only when it is named outright. */
const TRUSTED = "Deno" in globalThis && process.env.NODE_EXTRA_CA_CERTS
  ? tls.getCACertificates?.("default")
  : undefined;

export interface Pooled {
  readonly socket: Socket;
  /** Whether it has carried a request before, so that the upstream may have closed it since. */
  reused: boolean;
  /** Whether any byte has come since it was taken. */
  answered: boolean;
  /** When it became idle; 0 while it is in use. */
  idleSince: number;
  /** Takes the socket out of the pool's care, for a WebSocket. */
  detach(): void;
  /** For an upload: an upstream may answer and close without reading it, and a failed write would lose that answer. */
  readDespiteWriteErrors(): void;
}

/**
 * The keep-alive connections to one upstream. `http.Agent` would do, but it rebuilds its options and searches its lists
 * for every request, which costs about a tenth of the proxy's throughput.
 */
export class Pool {
  readonly #target: Target;
  readonly #insecure: boolean;
  readonly #open = new Set<Socket>();
  /** The most recently used is last. */
  #idle: Pooled[] = [];
  #sweeper?: ReturnType<typeof setTimeout>;

  constructor(target: Target, insecure: boolean) {
    this.#target = target;
    this.#insecure = insecure;
  }

  get isEmpty(): boolean {
    return this.#open.size === 0;
  }

  take(): Pooled {
    for (let pooled; (pooled = this.#idle.pop());) {
      const usable = pooled.socket.writable && performance.now() - pooled.idleSince < IDLE_MS;
      pooled.idleSince = 0;
      pooled.answered = false;
      if (usable) return pooled;
      pooled.socket.destroy();
    }
    return this.connect();
  }

  /** Throws a `ProxyError` if the process can hold no more sockets. */
  connect(): Pooled {
    if (!hasDescriptorFor("upstream")) throw new ProxyError("overloaded", outOfDescriptors());
    const { hostname: host, port, secure } = this.#target;
    const options = { host, port, autoSelectFamily: true };
    const servername = net.isIP(host) ? undefined : host;
    const socket = secure
      ? tls.connect({
        ...options,
        servername,
        ca: TRUSTED,
        ALPNProtocols: ["http/1.1"],
        rejectUnauthorized: !this.#insecure,
      })
      : net.connect(options);
    // Anything that an idle connection receives is an end, or a stray answer that the next request must not take.
    const retireIfIdle = (): void => void (pooled.idleSince > 0 && socket.destroy());
    const received = (): void => {
      pooled.answered = true;
      retireIfIdle();
    };
    const detach = (): void => {
      this.#open.delete(socket);
      socket.off("data", received).off("end", retireIfIdle);
    };
    const readDespiteWriteErrors = (): void => {
      if (Object.hasOwn(socket, "_write")) return;
      const { _write, _writev } = socket;
      // The reading side still reports the end, after whatever came before it.
      socket._write = (chunk, encoding, done) => _write.call(socket, chunk, encoding, () => done());
      socket._writev = _writev && ((chunks, done) => _writev.call(socket, chunks, () => done()));
    };
    const pooled: Pooled = { socket, reused: false, answered: false, idleSince: 0, detach, readDespiteWriteErrors };
    this.#open.add(socket);
    countDescriptor(socket);
    // A head that node:http sends early, for Expect, is written in the default encoding.
    socket.setNoDelay(true).setDefaultEncoding("latin1");
    socket.on("data", received).on("end", retireIfIdle).on("close", detach).on("free", () => this.#keep(pooled));
    // The request that is using the socket reports its errors.
    socket.on("error", () => {});
    return pooled;
  }

  close(): void {
    clearTimeout(this.#sweeper);
    for (const socket of this.#open) socket.destroy();
  }

  #keep(pooled: Pooled): void {
    // As http.Agent does, or an idle socket would keep all of its last request in memory.
    (pooled.socket as { _httpMessage?: unknown })._httpMessage = null;
    pooled.reused = true;
    pooled.idleSince = performance.now();
    this.#idle.push(pooled);
    this.#sweeper ??= setTimeout(() => this.#sweep(), IDLE_MS);
  }

  #sweep(): void {
    const limit = performance.now() - IDLE_MS;
    for (const { socket, idleSince } of this.#idle) if (idleSince <= limit) socket.destroy();
    this.#idle = this.#idle.filter(({ socket }) => !socket.destroyed);
    this.#sweeper = this.#idle.length > 0 ? setTimeout(() => this.#sweep(), IDLE_MS) : undefined;
  }
}
