import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { Duplex } from "node:stream";
import { setImmediate } from "node:timers";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { drained } from "../http/body.ts";
import { Channel } from "../http/channel.ts";
import { closeGently } from "../http/close_gently.ts";
import { Cut } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import type { Reply } from "../http/message.ts";
import { headBytes, NO_BYTES, writableHeaders } from "../http/wire.ts";
import type { Tunnel } from "../http/tunnel.ts";
import { splice } from "../websocket/splice.ts";
import type { Connection } from "./connection.ts";
import type { Ending, Link, Watcher } from "./link.ts";

/** A client's leaving shows only once all that it sent has been read, so during a wait this much is. */
const READ_AHEAD_BYTES = 1024 * 1024;

/** Writes replies itself, because the adapter would add a content type and lose the last chunk before a cut. */
export class SocketLink implements Link {
  readonly method: string;
  readonly target: string;
  readonly headers: HeaderList;
  readonly websocket: boolean;
  readonly scheme = "http";
  readonly #incoming: IncomingMessage;
  readonly #outgoing: ServerResponse;
  readonly #connection: Connection;
  #body?: Channel<Uint8Array>;
  #watcher?: Watcher;

  constructor(incoming: IncomingMessage, outgoing: ServerResponse, connection: Connection, websocket: boolean) {
    this.method = incoming.method!;
    this.target = incoming.url!;
    this.headers = new HeaderList(incoming.rawHeaders);
    this.websocket = websocket;
    this.#incoming = incoming;
    this.#outgoing = outgoing;
    this.#connection = connection;
  }

  get ip(): string {
    return this.#connection.ip;
  }

  get connection(): number {
    return this.#connection.id;
  }

  takeBody(): AsyncIterable<Uint8Array> | null {
    const { headers } = this.#incoming;
    const framed = headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
    if (!framed || this.websocket) return null;
    this.#incoming.on("error", () => this.#end("left"));
    return this.#body = Channel.of(this.#incoming, READ_AHEAD_BYTES);
  }

  trailers(): readonly string[] {
    return this.#incoming.rawTrailers;
  }

  watch(watcher: Watcher): void {
    const { socket } = this.#incoming;
    if (socket.destroyed) return watcher.end("left");
    this.#connection.watchers.push(this.#watcher = watcher);
    // After an upgrade request, node:http no longer closes the socket when the client does.
    if (this.websocket) socket.on("end", () => closeGently(socket));
  }

  inform(status: number, headers: readonly string[]): void {
    if (this.#incoming.httpVersion === "1.0") return;
    if (status === 100) return this.#outgoing.writeContinue();
    this.#outgoing.socket?.write(
      headBytes(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}`, new HeaderList(headers)),
    );
  }

  send(reply: Reply): Response {
    const { body, tunnel } = reply;
    if (tunnel) this.#upgrade(reply, tunnel).catch(() => this.#break(new Cut(), "broken"));
    else {
      this.#writeHead(reply);
      if (body === null || body instanceof Uint8Array) this.#finish(reply, body ?? undefined);
      else this.#stream(reply, body);
    }
    return RESPONSE_ALREADY_SENT;
  }

  cut(cut: Cut): Response {
    this.#break(cut, "cut");
    return RESPONSE_ALREADY_SENT;
  }

  #writeHead({ status, statusText, headers }: Reply): void {
    try {
      this.#outgoing.writeHead(status, statusText, writableHeaders(headers.raw));
    } catch {
      // node:http parses more than it will write: control characters in a reason, Trailer on a body that is not chunked.
      headers.delete("trailer");
      this.#outgoing.writeHead(status, STATUS_CODES[status], writableHeaders(headers.raw));
    }
  }

  async #stream(reply: Reply, body: AsyncIterable<Uint8Array>): Promise<void> {
    const outgoing = this.#outgoing;
    outgoing.write(NO_BYTES);
    outgoing.flushHeaders();
    try {
      for await (const chunk of body) {
        if (this.#incoming.socket.destroyed) return;
        if (chunk.length > 0 && !outgoing.write(chunk)) {
          await drained(this.websocket ? this.#incoming.socket : outgoing);
        }
      }
      this.#finish(reply);
    } catch (error) {
      this.#break(error instanceof Cut ? error : new Cut(), error instanceof Cut ? "cut" : "broken");
    }
  }

  #finish(reply: Reply, last?: Uint8Array): void {
    const trailers = reply.trailers?.();
    if (trailers?.length) this.#outgoing.addTrailers([...new HeaderList(trailers)]);
    this.#end("complete", reply.source === "upstream");
    this.#outgoing.end(last);
  }

  #break({ mode, lastBytes }: Cut, ending: Ending): void {
    const { socket } = this.#incoming;
    const close = (): void => void (mode === "reset" ? socket.resetAndDestroy() : closeGently(socket, lastBytes));
    this.#end(ending);
    if (socket.destroyed) return;
    // A pipelined request waits its turn, or the cut would also hit the responses before it.
    if (this.#outgoing.socket || this.websocket) close();
    else this.#outgoing.once("socket", () => setImmediate(close));
  }

  async #upgrade({ statusText = "Switching Protocols", headers }: Reply, tunnel: Tunnel): Promise<void> {
    const { socket } = this.#incoming;
    const { upstream } = tunnel;
    socket.write(
      headBytes(`HTTP/1.1 101 ${statusText}`, [["Upgrade", "websocket"], ["Connection", "Upgrade"], ...headers]),
    );
    this.#watcher?.upgraded();
    if (upstream instanceof Duplex && tunnel.toClient.length + tunnel.toServer.length === 0) {
      return splice(socket, upstream);
    }
    const [{ framedPeer }, { relay }] = await Promise.all([
      import("../websocket/framed_peer.ts"),
      import("../websocket/relay.ts"),
    ]);
    const server = upstream instanceof Duplex ? framedPeer(upstream, "server") : upstream;
    await relay(framedPeer(socket, "client"), server, tunnel);
  }

  #end(ending: Ending, upstreamReadsOn = false): void {
    const { watchers } = this.#connection;
    const at = watchers.indexOf(this.#watcher!);
    if (at === -1) return;
    if (at === watchers.length - 1) watchers.pop();
    else watchers.splice(at, 1);
    this.#watcher!.end(ending);
    if (!this.#body || this.#incoming.readableEnded) return;
    const body = this.#body;
    const abandon = (): void => body.close(new Error("the exchange is over"));
    if (upstreamReadsOn) {
      // An upstream may answer first and read later. node:http has forgotten the request by then.
      const { socket } = this.#incoming;
      socket.once("close", abandon);
      this.#incoming.once("end", () => socket.off("close", abandon));
    } else {
      // What is left of the upload is read and discarded, so that the connection can carry the next request.
      abandon();
      this.#incoming.resume();
    }
  }
}
