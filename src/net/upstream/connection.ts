import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { type Head, Parser, type ParserEvents } from "../../base/runtime/http_parser.ts";
import { TurnedDown } from "../http/failures.ts";
import type { Wire } from "../http/wire.ts";
import { wasReset } from "../../base/runtime/deno_tls.ts";
import { lendReads } from "./lent_reads.ts";
import { ignoreWriteErrors } from "../../base/runtime/write_errors.ts";

export type Failure = Error & { code?: string; isOrderly?: boolean };

/** The call that is using a connection. */
export interface Receiver extends Omit<ParserEvents, "onBegin"> {
  /** Whether the head of its final response has come, and whether the whole has. */
  readonly hasHead: boolean;
  readonly isComplete: boolean;
  /** Takes each read before the parser does. */
  readonly wire?: Pick<Wire, "add">;
  /** Gives whether it has taken the connection over, since what came is not HTTP that the parser takes. */
  takesUnreadable(): boolean;
  /** The parser has had all that has come so far. `rest` is what it left after an upgrade. */
  parsed(rest?: Uint8Array): void;
  /** The connection is of no more use. `unheard` says that not a byte came for this call. */
  failed(error: Failure, unheard: boolean): void;
}

/** An HTTP/1.1 connection to an upstream, which reads responses for one call at a time. */
export class UpstreamConnection implements ParserEvents {
  readonly socket: Socket;
  /** When it last became idle; 0 if it has never carried a request, and so cannot have gone stale. */
  idleSince = 0;
  /** Whether the upstream sent more than was asked for, which the next request must not take for its answer. */
  hasStrayBytes = false;
  readonly #parser: Parser = new Parser("responses", this);
  #receiver?: Receiver;
  #unheard = true;

  constructor(socket: Socket) {
    this.socket = socket;
    lendReads(socket, this.#received);
    socket.on("data", this.#received).on("end", this.#ended).on("error", (error) => this.#fail(error));
    socket.on("close", () => {
      this.#fail(hangUp());
      this.#parser.close();
    });
  }

  attach(receiver: Receiver | undefined): void {
    this.#receiver = receiver;
    this.#unheard = true;
  }

  /** Stops reading HTTP, and gives the socket with `rest` still to be read. */
  handOver(rest?: Uint8Array): Socket {
    lendReads(this.socket, undefined);
    this.socket.off("data", this.#received).off("end", this.#ended).pause();
    if (rest) this.socket.unshift(rest);
    return this.socket;
  }

  /** For an upload: an upstream may answer and close without reading it, and a failed write would lose that answer. */
  readDespiteWriteErrors(): void {
    ignoreWriteErrors(this.socket);
  }

  onBegin(): void {
    if (this.#receiver?.isComplete) this.hasStrayBytes = true;
  }

  onHead(head: Head): boolean | void {
    if (!this.hasStrayBytes) return this.#receiver?.onHead(head);
  }

  onBody(chunk: Uint8Array): void {
    if (!this.hasStrayBytes) this.#receiver?.onBody(chunk);
  }

  onEnd(trailers: readonly string[]): void {
    if (!this.hasStrayBytes) this.#receiver?.onEnd(trailers);
  }

  readonly #received = (bytes: Uint8Array): void => {
    if (!this.#receiver) return void this.socket.destroy();
    this.#unheard = false;
    this.#receiver.wire?.add(bytes);
    const taken = this.#parser.feed(bytes);
    if (typeof taken === "number") {
      return this.#receiver?.parsed(taken < bytes.length ? Buffer.from(bytes.subarray(taken)) : undefined);
    }
    if (this.#receiver?.takesUnreadable()) return;
    this.#fail(
      taken.code === "HPE_HEADER_OVERFLOW"
        ? TurnedDown.forSize(this.#receiver?.hasHead ? "trailers" : "head")
        : new Error(`its response is not valid HTTP/1.1: ${taken.reason ?? taken.code}`),
    );
  };

  readonly #ended = (): void => {
    const isOrderly = !wasReset(this.socket);
    if (isOrderly) this.#parser.finish();
    this.#fail(Object.assign(hangUp(), { isOrderly }));
  };

  #fail(error: Failure): void {
    const receiver = this.#receiver;
    this.#receiver = undefined;
    this.socket.destroy();
    receiver?.failed(error, this.#unheard);
  }
}

function hangUp(): Failure {
  return Object.assign(new Error("it closed the connection"), { code: "ECONNRESET" });
}
