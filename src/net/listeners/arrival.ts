import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { closeGently } from "../http/close_gently.ts";
import { ProxyError } from "../http/failures.ts";
import { errorReply } from "../http/message.ts";
import { readClientHello } from "./client_hello.ts";
import { splice } from "../websocket/splice.ts";
import { lastWords } from "./connection.ts";
import { ALPN, serveHttp } from "./http_versions.ts";
import type { Inbound, Port, Served } from "./inbound.ts";
import type { Connect } from "./link.ts";
import { onNextBytes } from "./next_bytes.ts";
import { endTls, startsTls } from "./tls.ts";

const ESTABLISHED = "HTTP/1.1 200 Connection established\r\n\r\n";

/** How a request line starts, in as many bytes as have come. */
const STARTS_HTTP = /^[\r\n]*[A-Z-]*( |$)/;

/** A web client speaks first, and at once. Others, such as a mail client, wait to be greeted. */
const SILENCE_MS = 2000;

/** A client's TCP connection, from its first byte, through any tunnel and TLS, to whatever turns out to serve it. */
export class Arrival implements Served {
  readonly #tcp: Socket;
  readonly #port: Port;
  #served?: Served;
  /** The host that its tunnel is for. */
  #hostname?: string;

  constructor(tcp: Socket, port: Port) {
    this.#tcp = tcp;
    this.#port = port;
    this.#open({ socket: tcp, tcp, scheme: "http", onConnect: this.#connect, redirect: port.redirect?.(tcp) });
  }

  get isIdle(): boolean {
    return this.#served?.isIdle ?? true;
  }

  destroy(): void {
    this.#served?.destroy();
    this.#tcp.destroy();
  }

  #open(inbound: Inbound): void {
    onNextBytes(inbound.socket, this.#port.headMs, (first) => {
      if (inbound.scheme === "http" && startsTls(first)) this.#secure(inbound, first);
      else this.#served = serveHttp(inbound, first, this.#port);
    });
    inbound.redirect?.opened?.(inbound);
  }

  async #secure(inbound: Inbound, first: Uint8Array): Promise<void> {
    const { headMs } = this.#port;
    const { redirect } = inbound;
    let protocols: readonly string[] | undefined = ALPN;
    if (redirect?.secure) {
      inbound.socket.pause();
      const { servername, protocols: offered } = readClientHello(first);
      const hello = { servername, protocols: offered.filter((protocol) => ALPN.includes(protocol)) };
      protocols = await redirect.secure(hello).catch(() => void closeGently(this.#tcp));
      if (!this.#tcp.writable) return;
      if (!protocols) return redirect.passThrough!(inbound.socket, first);
    }
    const timer = headMs === undefined ? undefined : setTimeout(() => this.#tcp.destroy(), headMs);
    const socket = await endTls(inbound.socket, first, this.#hostname, protocols, this.#port);
    clearTimeout(timer);
    if (socket) this.#open({ ...inbound, socket, scheme: "https" });
  }

  readonly #connect = async (socket: Socket, connect: Connect): Promise<void> => {
    try {
      const { hostname, tunnel } = this.#port.gateway(connect.authority);
      if (tunnel) return await this.#passOn(socket, tunnel.socket, tunnel.opened);
      this.#hostname = hostname;
      socket.write(ESTABLISHED);
      this.#expectWebClient(socket, connect);
      this.#open({ socket, tcp: this.#tcp, scheme: "http", connect });
    } catch (error) {
      if (!(error instanceof ProxyError)) throw error;
      closeGently(socket, lastWords(errorReply(error)));
    }
  };

  #expectWebClient(socket: Socket, { authority }: Connect): void {
    const remedy = "intercept only the host's web port, by writing that after its name";
    const tell = (what: string): void => this.#port.notice(`a client sent ${authority} ${what}; ${remedy}`);
    const timer = setTimeout(() => tell("nothing, and may be waiting for a protocol other than HTTP"), SILENCE_MS);
    socket.once("close", () => clearTimeout(timer)).once("data", (first: Uint8Array) => {
      clearTimeout(timer);
      const isWeb = startsTls(first) || STARTS_HTTP.test(Buffer.from(first.subarray(0, 32)).toString("latin1"));
      if (!isWeb) tell("something that is neither TLS nor HTTP");
    });
  }

  async #passOn(socket: Socket, other: Socket, opened: Promise<unknown>): Promise<void> {
    const giveUp = (): void => void other.destroy(new Error("the client left"));
    socket.once("close", giveUp);
    await opened;
    socket.off("close", giveUp).write(ESTABLISHED);
    splice(socket, other);
    // Nothing tells whether a call is under way in it.
    this.#served = { isIdle: false, destroy: () => void other.destroy() };
  }
}
