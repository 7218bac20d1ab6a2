import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { Collector, drained } from "../http/body.ts";
import { closeGently } from "../http/close_gently.ts";
import { dispose } from "../http/disposable.ts";
import { ProxyError } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import { answer, type ClientConnection, errorReply, type Reply } from "../http/message.ts";
import {
  type Head,
  MAX_HEAD_BYTES,
  type ParseError,
  Parser,
  type ParserEvents,
} from "../../base/runtime/http_parser.ts";
import { responseHead } from "../http1/response_head.ts";
import { clientIp, connectionId, type Inbound, type Port, type Served } from "./inbound.ts";
import type { Connect } from "./link.ts";
import { type Carrier, READ_AHEAD_BYTES, SocketLink } from "./socket_link.ts";
import { serve } from "./web_app.ts";

/** How many pipelined requests one connection may have unanswered. To stop reading would hide a client's leaving. */
const MAX_PIPELINED = 1024;

/** A client's HTTP/1.1 connection. It reads requests, which run side by side, and gives each its turn to answer. */
export class Connection implements Carrier, ClientConnection, ParserEvents, Served {
  readonly id: number = connectionId();
  readonly socket: Socket;
  readonly inbound: Inbound;
  readonly #port: Port;
  readonly #parser: Parser;
  /** The requests that are not yet answered in full, oldest first. */
  readonly #links: SocketLink[] = [];
  /** How many of those, at the end, the app has yet to be given. */
  #fresh = 0;
  /** The request whose body is arriving. */
  #reading?: SocketLink;
  /** What has come since an offer to upgrade, and is not HTTP if that is accepted. */
  #afterOffer?: Collector;
  /** Asked for, but not yet handed on. */
  #connect?: Connect;
  /** Whatever has more of the client's bytes than it can take. */
  #full?: Set<object>;
  /** Whether any more requests are taken. */
  #isOpen = true;
  /** Sent once the requests before it are answered. */
  #refusal?: Reply;
  #isInHead = false;
  /** What has come of a request that is not yet handed on, where it would pass through if it proved unreadable. */
  #unread?: Uint8Array[];
  #headTimer?: ReturnType<typeof setTimeout>;
  #ip?: string;

  constructor(inbound: Inbound, first: Uint8Array, port: Port) {
    const socket = this.socket = inbound.socket;
    this.inbound = inbound;
    this.#port = port;
    this.#parser = new Parser("requests", this);
    socket.on("data", this.#received).on("end", this.#hungUp).on("close", () => {
      this.#leave();
      this.#parser.close();
    });
    this.#received(first);
  }

  get ip(): string {
    return this.#ip ??= clientIp(this.inbound);
  }

  get isIdle(): boolean {
    return this.#links.length === 0 && this.socket.writableLength === 0;
  }

  onClose(release: () => void): void {
    if (this.socket.destroyed) release();
    else this.socket.once("close", release);
  }

  destroy(): void {
    this.socket.destroy();
    this.#leave();
  }

  onBegin(): void {
    this.#isInHead = true;
  }

  onHead(head: Head): void {
    this.#isInHead = false;
    if (this.#headTimer) this.#headTimer = void clearTimeout(this.#headTimer);
    if (!this.#isOpen) return;
    if (head.method === "CONNECT") {
      if (this.#unread) return void (this.#isOpen = false);
      if (this.inbound.onConnect && this.#links.length === 0) {
        this.#connect = {
          authority: head.target,
          credentials: new HeaderList(head.headers).get("proxy-authorization"),
        };
        return;
      }
      const why = "CONNECT is refused inside a tunnel, and behind requests that are not yet answered";
      return this.#refuse(errorReply(new ProxyError("bad-target", why)));
    }
    const link = this.#reading = new SocketLink(head, this);
    this.#fresh++;
    if (this.#links.push(link) === 1) this.#passTurn();
  }

  onBody(chunk: Uint8Array): void {
    this.#reading?.received(chunk);
  }

  onEnd(trailers: readonly string[]): void {
    const link = this.#reading;
    this.#reading = undefined;
    link?.receivedAll(trailers);
    const isOffer = link?.upgrade !== undefined && this.#links.at(-1) === link;
    if (isOffer || this.#connect) this.#afterOffer = new Collector();
  }

  pauseFor(reader: object): void {
    (this.#full ??= new Set()).add(reader);
    this.socket.pause();
  }

  resumeFor(reader: object): void {
    if (this.#full?.delete(reader) && this.#full.size === 0) this.socket.resume();
  }

  answered(keepAlive: boolean): void {
    this.#links.shift();
    if (!keepAlive) return this.close();
    if (this.#links.length > 0) return this.#passTurn();
    if (this.#refusal) return this.close(lastWords(this.#refusal));
    if (!this.#afterOffer) return;
    // The offer was declined, so what came after it is HTTP after all.
    const early = this.#afterOffer;
    queueMicrotask(() => {
      this.#afterOffer = undefined;
      this.resumeFor(early);
      this.#received(early.take());
    });
  }

  close(lastBytes?: Uint8Array): void {
    this.#isOpen = false;
    for (const link of this.#links.splice(0)) link.left();
    closeGently(this.socket, lastBytes);
  }

  handOver(): Socket {
    const { socket } = this;
    socket.off("data", this.#received).off("end", this.#hungUp).pause();
    if (this.#afterOffer?.size) socket.unshift(this.#afterOffer.take());
    this.#full = undefined;
    return socket;
  }

  readonly #received = (bytes: Uint8Array): void => {
    if (this.inbound.redirect?.passThrough && this.#isOpen && this.#links.length === 0 && !this.#reading) {
      (this.#unread ??= []).push(bytes);
    }
    while (bytes.length > 0 && (this.#isOpen || this.#reading) && !this.#afterOffer) {
      const isInBody = this.#reading !== undefined;
      const taken = this.#parser.feed(bytes);
      if (this.#unread && (typeof taken !== "number" || !this.#isOpen)) return this.#passThrough(this.#unread);
      if (typeof taken !== "number") this.#malformed(taken);
      else if (taken < bytes.length) {
        bytes = bytes.subarray(taken);
        continue;
      }
      // The parser has copied them, and only a head's bytes are ever needed again.
      if (isInBody && !this.#unread) dispose(bytes);
      return this.#dispatch();
    }
    this.#afterOffer?.add(bytes);
    if (this.#afterOffer && this.#afterOffer.size > READ_AHEAD_BYTES) this.pauseFor(this.#afterOffer);
    this.#dispatch();
  };

  /** Waits until the parser has had all that came, since a head may yet turn out to frame its body in two ways. */
  #dispatch(): void {
    if (this.#connect && this.#afterOffer) return this.inbound.onConnect!(this.handOver(), this.#connect);
    const links = this.#links;
    const first = links.length - this.#fresh;
    this.#fresh = 0;
    if (links.length > 0) this.#unread = undefined;
    if (this.#isInHead) this.#timeHead();
    const isOver = links.length > MAX_PIPELINED;
    if (first === 0 && links.length === 1) return serve(this.#port.handler, links[0]);
    for (const link of links.slice(first, MAX_PIPELINED)) serve(this.#port.handler, link);
    if (!isOver) return;
    this.#port.warn(
      `closed a connection that had more than ${MAX_PIPELINED} pipelined requests unanswered, which is the limit`,
    );
    this.destroy();
  }

  /** A client that does not read its answers gets no more of them, so they count towards the limit. */
  #passTurn(): void {
    const [next] = this.#links;
    if (this.socket.writableNeedDrain) drained(this.socket).then(() => next.takeTurn());
    else next.takeTurn();
  }

  /** Its server may well take what this parser does not, such as a method of its own, or be a proxy itself. */
  #passThrough(unread: Uint8Array[]): void {
    this.#leave();
    this.inbound.redirect!.passThrough!(this.handOver(), Buffer.concat(unread));
  }

  #malformed({ code, reason = code }: ParseError): void {
    const link = this.#reading;
    this.#reading = undefined;
    link?.left();
    if (link?.hasBegun) return this.close();
    if (link && this.#links.pop() && this.#fresh > 0) this.#fresh--;
    this.#refuse(
      code === "HPE_HEADER_OVERFLOW"
        ? answer(
          431,
          `chaos-edge: the request's ${link ? "trailers are" : "head is"} over ${MAX_HEAD_BYTES / 1024} KiB\n`,
        )
        : answer(400, `chaos-edge: the request is not valid HTTP/1.1: ${reason}\n`),
    );
  }

  #refuse(reply: Reply): void {
    this.#isOpen = false;
    this.#refusal ??= reply;
    if (this.#links.length === 0) this.close(lastWords(this.#refusal));
  }

  #timeHead(): void {
    const { headMs } = this.#port;
    if (headMs === undefined || !this.#isOpen) return;
    this.#headTimer ??= setTimeout(() => {
      this.#headTimer = undefined;
      // While the proxy is not reading, the delay is not the client's.
      if (this.#full?.size) this.#timeHead();
      else this.#refuse(tooSlow(headMs));
    }, headMs);
  }

  /** A client that stops sending cannot be told from one that has gone. */
  readonly #hungUp = (): void => {
    this.#leave();
    closeGently(this.socket);
  };

  #leave(): void {
    this.#isOpen = false;
    clearTimeout(this.#headTimer);
    this.#reading?.left();
    for (const link of this.#links.splice(0)) link.left();
  }
}

export function tooSlow(headMs: number): Reply {
  return answer(408, `chaos-edge: no whole request head came within ${headMs / 1000} s\n`);
}

/** A small reply as the last bytes of a connection. */
export function lastWords(reply: Reply): Uint8Array {
  const { text } = responseHead(reply, { method: "GET", isOld: false, keepAlive: false });
  return Buffer.concat([Buffer.from(text, "latin1"), reply.body as Uint8Array]);
}
