import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { asBuffer } from "../../base/as_buffer.ts";
import { drained } from "../http/body.ts";
import { weighChunk } from "../http/channel.ts";
import type { HeaderList } from "../http/header_list.ts";
import { fieldLines } from "./head.ts";
import { batchWrites } from "../../base/write_batch.ts";

/** How the other end finds a body's end: by its length, by its last chunk, or by the connection's closing. */
export type Framing = number | "chunked" | "close";

/** Up to this size, copying bytes in beside their framing costs less than a gathered write. */
const JOINED_BYTES = 4096;

/**
 * A fast body rests after this much, or it would starve other requests. That takes a timer, because Deno seldom looks at
 * its other sockets while there is anything to do at once.
 */
const BYTES_A_TURN = 1024 * 1024;

const BEYOND_ASCII = /[\x80-\uffff]/;

/** What these headers say. A `Transfer-Encoding` that is passed on always ends in chunked. */
export function declaredFraming(headers: HeaderList): Framing | undefined {
  if (headers.has("transfer-encoding")) return "chunked";
  const length = headers.get("content-length");
  return length === undefined ? undefined : Number(length);
}

export type Writer = Pick<MessageWriter, "begin" | "write" | "end">;

/** Writes one message to a socket, in as few packets as it can without holding anything back. */
export class MessageWriter {
  readonly #socket: Socket;
  readonly #framing: Framing;
  /** Empty once it has been written. */
  #head: string;
  #bytes = 0;
  #sinceRest = 0;

  constructor(socket: Socket, head: string, framing: Framing) {
    this.#socket = socket;
    this.#head = head;
    this.#framing = framing;
  }

  /** Sends the head of a streamed message: with its first chunk if that is to hand, and otherwise alone. */
  begin(): void {
    batchWrites(this.#socket);
    this.#send(undefined, "");
  }

  /**
   * Each chunk leaves in a packet of its own, as faults that slice a body need. Await the result before the next.
   * `onSent` is called once the socket has no more use for a large one.
   */
  write(chunk: Uint8Array, onSent?: (chunk: Uint8Array) => void): Promise<void> | undefined {
    const weight = weighChunk(chunk);
    if (this.#bytes > 0) this.#socket.uncork();
    this.#send(chunk, "", onSent && chunk.length > JOINED_BYTES ? (error) => error || onSent(chunk) : undefined);
    // Once it has the whole declared length, the other end may leave, so the message must end at once.
    if (this.#bytes === this.#framing) return undefined;
    if (this.#socket.writableNeedDrain) return drained(this.#socket);
    if ((this.#sinceRest += weight) < BYTES_A_TURN) return undefined;
    this.#sinceRest = 0;
    return sleep(0);
  }

  /** Gives whether the other end can tell that the message ends here, so that another may follow. */
  end(last?: Uint8Array, trailers: readonly string[] = []): boolean {
    if (this.#head !== "") batchWrites(this.#socket);
    const isChunked = this.#framing === "chunked";
    this.#send(last, isChunked ? `0\r\n${fieldLines(trailers)}\r\n` : "");
    return isChunked || this.#framing === this.#bytes;
  }

  #send(chunk: Uint8Array | undefined, after: string, done?: (error?: Error | null) => void): void {
    const socket = this.#socket;
    let before = this.#head;
    this.#head = "";
    if (!socket.writable) return;
    if (!chunk?.length) {
      if (before !== "" || after !== "") writeText(socket, before + after);
      return;
    }
    this.#bytes += chunk.length;
    if (this.#framing === "chunked") {
      before += `${chunk.length.toString(16)}\r\n`;
      after = `\r\n${after}`;
    }
    if (before === "" && after === "") socket.write(chunk, done);
    else if (chunk.length <= JOINED_BYTES) writeText(socket, before + asBuffer(chunk).toString("latin1") + after);
    else {
      socket.cork();
      writeText(socket, before);
      socket.write(chunk, done);
      if (after !== "") writeText(socket, after);
      socket.uncork();
    }
  }
}

/** Deno's TLS sockets may encode text as UTF-8 whatever they are told, so those are given bytes where that would differ. */
export function writeText(socket: Socket, text: string): void {
  if ("encrypted" in socket && BEYOND_ASCII.test(text)) socket.write(Buffer.from(text, "latin1"));
  else socket.write(text, "latin1");
}
