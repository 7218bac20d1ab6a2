// Counts what a stream carries as its bytes go by. Unlike a parser, a counter holds none of them, and cannot fail.
import type { HeaderList } from "./header_list.ts";
import { bodyKind } from "./media_type.ts";
import { NO_CODE } from "./tunnel.ts";

export interface Counter {
  readonly unit: "events" | "messages";
  count: number;
  add(chunk: Uint8Array): void;
}

const [LF, CR] = [0x0a, 0x0d];
const CLOSE_OPCODE = 8;
const DATA = new TextEncoder().encode("data:");

/** The counter for a response's body, if that is a stream of events in the clear. */
export function eventCounter(headers: HeaderList): Counter | undefined {
  const kind = bodyKind(headers);
  if (kind !== "sse" && kind !== "ndjson" || headers.has("content-encoding")) return undefined;
  return kind === "sse" ? new SseCounter() : new LineCounter();
}

/** An event is a blank line after some `data`, so heartbeats do not count. */
class SseCounter implements Counter {
  readonly unit = "events";
  count = 0;
  #column = 0;
  /** How much of "data:" the line has begun with. */
  #matched = 0;
  #hasData = false;
  #previous = 0;

  add(chunk: Uint8Array): void {
    for (let i = 0; i < chunk.length; i++) {
      const byte = chunk[i];
      if (byte !== LF && byte !== CR) {
        if (this.#column++ === this.#matched && byte === DATA[this.#matched]) this.#matched++;
      } else if (byte === CR || this.#previous !== CR) this.#endLine();
      this.#previous = byte;
    }
  }

  #endLine(): void {
    if (this.#column === 0 && this.#hasData) this.count++;
    const isData = this.#matched === DATA.length || this.#matched === DATA.length - 1 && this.#column === this.#matched;
    this.#hasData = this.#column > 0 && (this.#hasData || isData);
    this.#column = this.#matched = 0;
  }
}

class LineCounter implements Counter {
  readonly unit = "events";
  count = 0;
  #isBlank = true;

  add(chunk: Uint8Array): void {
    for (let i = 0; i < chunk.length; i++) {
      if (chunk[i] === LF && !this.#isBlank) this.count++;
      this.#isBlank = chunk[i] === LF || this.#isBlank && chunk[i] <= 0x20;
    }
  }
}

/** Steps from one WebSocket frame's head to the next (RFC 6455, 5.2), and counts the last frame of each message. */
export class MessageCounter implements Counter {
  readonly unit = "messages";
  count = 0;
  /** What is left of the frame whose head has been read. */
  #skip = 0;
  #head: number[] = [];
  /** Of a close frame: its mask and its code, as far as they have come, and how long they are. */
  #close?: { bytes: number[]; length: number };
  readonly #onClose: (code: number) => void;

  constructor(onClose: (code: number) => void) {
    this.#onClose = onClose;
  }

  add(chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length;) {
      if (this.#skip === 0) this.#read(chunk[at++]);
      else if (this.#close) this.#readCode(chunk[at++]);
      else {
        const skipped = Math.min(this.#skip, chunk.length - at);
        this.#skip -= skipped;
        at += skipped;
      }
    }
  }

  #read(byte: number): void {
    const head = this.#head;
    if (head.push(byte) < 2) return;
    const short = head[1] & 0x7f;
    if (head.length < (short === 127 ? 10 : short === 126 ? 4 : 2)) return;
    const length = short < 126 ? short : head.slice(2).reduce((sum, digit) => sum * 256 + digit);
    const [isLast, isControl, isMasked] = [head[0] & 0x80, head[0] & 0x08, head[1] & 0x80];
    if (isLast && !isControl) this.count++;
    this.#skip = length + (isMasked ? 4 : 0);
    this.#head = [];
    if ((head[0] & 0x0f) !== CLOSE_OPCODE) return;
    if (length < 2) this.#onClose(NO_CODE);
    else this.#close = { bytes: [], length: isMasked ? 6 : 2 };
  }

  #readCode(byte: number): void {
    const { bytes, length } = this.#close!;
    this.#skip--;
    if (bytes.push(byte) < length) return;
    const [high, low] = length === 2 ? bytes : [bytes[4] ^ bytes[0], bytes[5] ^ bytes[1]];
    this.#close = undefined;
    this.#onClose(high * 256 + low);
  }
}
