import { once } from "node:events";
import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import tls, { type TLSSocket } from "node:tls";
import { Queue } from "../../base/queue.ts";
import { mendTlsOnDeno, wasReset } from "../../base/runtime/deno_tls.ts";
import { closeGently, resetAfterWrites } from "../http/close_gently.ts";
import { DIRECT } from "../http/direct.ts";
import { BrokenOff } from "../http/failures.ts";
import type { Reply } from "../http/message.ts";
import { Wire } from "../http/wire.ts";
import type { Redirect, Sockets } from "../listeners/link.ts";
import type { ClientHello } from "../listeners/client_hello.ts";
import { splice } from "../websocket/splice.ts";
import { UpstreamConnection } from "./connection.ts";
import { Http2Call } from "./http2_call.ts";
import { Http2Pool } from "./http2_pool.ts";
import { isOpen, type LocalServer } from "./local_server.ts";
import type { Connections } from "./pool.ts";
import { SocketCall } from "./socket_call.ts";
import type { Caller, Transport, UpstreamRequest } from "./transport.ts";

/**
 * Some servers close right after an answer that promised to keep the connection. Their client sees both at once, but
 * through the proxy it could send its next request in between. So the close waits, and such a request gets a new connection.
 */
const CLOSE_LAG_MS = 250;

/**
 * One client's connection, continued to a local server so that neither can tell. When one end closes, the other is closed
 * in the same way. The server is dialled again only where the client cannot know of its closing, as after a fault's answer.
 */
export class Line implements Redirect, Transport, Connections {
  readonly authority: string;
  readonly server: LocalServer;
  readonly #queue = new Queue();
  #client!: Sockets;
  /** Absent once it is given back or spliced. */
  #socket?: Socket;
  #isFresh = true;
  #idle?: UpstreamConnection;
  #http2?: Http2Pool;
  #hello?: ClientHello;
  /** How the server has ended the connection. */
  #ending?: "close" | "reset";
  /** Whether the client's last answer, if it has had any, was the server's own. */
  #isInStep = true;
  #exchanges = 0;
  #hasHungUp = false;
  #isClosed = false;
  #unwatch?: () => void;
  #lag?: ReturnType<typeof setTimeout>;

  constructor(server: LocalServer) {
    this.authority = server.site.host;
    this.server = server;
  }

  opened(client: Sockets): void {
    const isFirst = !this.#client;
    this.#client = client;
    client.socket.once("finish", () => this.close()).once("close", () => this.close());
    const socket = isFirst && this.server.takePromised();
    if (socket) this.#watch(socket);
  }

  async secure(hello: ClientHello): Promise<string[] | undefined> {
    if (!this.server.site.secure) return undefined;
    this.#hello = hello;
    const plain = this.#detach() ?? this.server.connect();
    const socket = this.#watch(this.#startTls(plain)) as TLSSocket;
    await once(socket, "secureConnect");
    return socket.alpnProtocol ? [socket.alpnProtocol] : [];
  }

  passThrough(client: Socket, first: Uint8Array): void {
    const socket = this.#idle?.handOver() ?? this.#unused();
    this.#detach();
    socket.write(first);
    splice(client, socket);
  }

  /** Is told of each of the client's requests, whether or not it comes to be sent. */
  begin(caller: Caller): void {
    this.#exchanges++;
    this.#isInStep = false;
    caller.onEnd(() => {
      if (--this.#exchanges === 0 && this.#isFresh && this.#socket) {
        if (this.#hello) this.#detach()!.destroy();
        else this.server.giveBack(this.#detach()!);
      }
      // An exchange ends just before its last bytes are written.
      queueMicrotask(() => this.#mirror());
    });
  }

  send(request: UpstreamRequest, caller: Caller): Promise<Reply> {
    if (this.#hasHungUp) return Promise.reject(new BrokenOff(new Error("it closed the connection"), "close"));
    if (request.http2) {
      this.#isInStep = true;
      const pool = this.#http2 ??= new Http2Pool({ target: this.server.site, open: () => this.#unused() }, Infinity);
      return new Http2Call(request, caller, pool).reply;
    }
    const call = new SocketCall(request, caller, this, new Wire(() => this.#isInStep = true));
    this.#queue.add(async () => {
      // The server's close may have come before this request, and still be unread.
      if (this.#idle) await nextTurn();
      await new Promise<void>((released) => call.start(released));
    });
    return call.reply;
  }

  take(): UpstreamConnection {
    const idle = this.#idle;
    this.#idle = undefined;
    return idle && isOpen(idle.socket) ? idle : this.connect();
  }

  connect(): UpstreamConnection {
    return new UpstreamConnection(this.#unused());
  }

  keep(connection: UpstreamConnection): void {
    if (this.#isClosed) return void connection.socket.destroy();
    connection.idleSince = performance.now();
    this.#idle = connection;
  }

  /** Waits for an upload that goes on after its answer. A tunnel closes by itself. */
  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#lag);
    this.#http2?.close();
    this.#queue.add(() => Promise.resolve()).then(() => {
      if (this.#isFresh || this.#idle) this.#detach()?.destroy();
    });
  }

  /** A connection that has carried nothing, and is now to. */
  #unused(): Socket {
    let socket = this.#isFresh ? this.#socket : undefined;
    if (!socket || !isOpen(socket)) {
      socket?.destroy();
      const plain = this.server.connect();
      socket = this.#watch(this.#hello ? this.#startTls(plain) : plain);
    }
    this.#isFresh = false;
    return socket;
  }

  /** Test servers have certificates of their own making, which only their tests know to trust. */
  #startTls(socket: Socket): Socket {
    const { servername, protocols } = this.#hello!;
    const ALPNProtocols = protocols.length > 0 ? protocols : undefined;
    const secure = tls.connect({ socket, servername, ALPNProtocols, rejectUnauthorized: false, ...DIRECT });
    return mendTlsOnDeno(secure).on("error", () => {});
  }

  #watch(socket: Socket): Socket {
    this.#detach();
    [this.#socket, this.#isFresh] = [socket, true];
    const ended = (): void => {
      this.#ending ??= socket.errored || wasReset(socket) ? "reset" : "close";
      this.#mirror();
    };
    socket.on("end", ended).on("close", ended);
    this.#unwatch = () => void socket.off("end", ended).off("close", ended);
    if (!isOpen(socket)) ended();
    return socket;
  }

  #detach(): Socket | undefined {
    const socket = this.#socket;
    this.#unwatch?.();
    this.#socket = this.#idle = this.#ending = undefined;
    return socket;
  }

  #mirror(): void {
    if (!this.#ending || !this.#isInStep || this.#exchanges > 0 || this.#hasHungUp) return;
    const lagMs = this.#ending === "close" && this.#idle ? this.#idle.idleSince + CLOSE_LAG_MS - performance.now() : 0;
    clearTimeout(this.#lag);
    if (lagMs > 0 && this.#client.socket.writable) return void (this.#lag = setTimeout(() => this.#mirror(), lagMs));
    this.#hasHungUp = true;
    if (this.#ending === "reset") resetAfterWrites(this.#client);
    else closeGently(this.#client.socket);
  }
}
