import { Buffer } from "node:buffer";
import { createParser } from "eventsource-parser";
import { BUFFER_LIMIT, chunks, Collector } from "../../../net/http/body.ts";
import type { Body } from "../../../net/http/message.ts";

/** A piece of a stream, byte for byte. Comments, blank lines and an unfinished tail are not events. */
export interface Block {
  bytes: Uint8Array;
  isEvent: boolean;
  /** Set on the LF of a CRLF that was split across chunks: it shares the fate of the block before. */
  isLineEnd?: boolean;
}

const [LF, CR] = [0x0a, 0x0d];

/**
 * Splits a stream into whole events, or lines of NDJSON, however it was chunked. A parser would hand back fields and
 * lose the bytes, so the split is made here, at line ends, and the parser judges each block. `tooLarge` is called when
 * one outgrows the buffer limit; the rest of the stream then passes as it comes.
 */
export async function* eventBlocks(body: Body, kind: "sse" | "ndjson", tooLarge: () => void): AsyncGenerator<Block> {
  const isEvent = kind === "sse" ? dispatchesEvent : (bytes: Buffer): boolean => bytes.some((byte) => byte > 0x20);
  const held = new Collector();
  let gaveUp = false;
  let lineIsEmpty = true;
  let afterCr = false;
  try {
    for await (const chunk of chunks(body)) {
      if (gaveUp) {
        yield { bytes: chunk, isEvent: false };
        continue;
      }
      let start = 0;
      for (let i = 0; i < chunk.length; i++) {
        const continuesCr: boolean = afterCr && chunk[i] === LF;
        afterCr = kind === "sse" && chunk[i] === CR;
        if (continuesCr) {
          if (i === 0 && held.size === 0) {
            start = 1;
            yield { bytes: chunk.subarray(0, 1), isEvent: false, isLineEnd: true };
          }
          continue;
        }
        const endsLine = afterCr || chunk[i] === LF;
        const endsBlock = endsLine && (lineIsEmpty || kind === "ndjson");
        lineIsEmpty = endsLine;
        if (!endsBlock) continue;
        if (afterCr && chunk[i + 1] === LF) [i, afterCr] = [i + 1, false];
        held.add(chunk.subarray(start, i + 1));
        start = i + 1;
        const bytes = held.take();
        yield { bytes, isEvent: isEvent(bytes) };
      }
      const rest = chunk.subarray(start);
      // A heartbeat is often a lone comment line, and holding it for a blank line would starve the client's timer.
      const isHeartbeat = kind === "sse" && lineIsEmpty && !afterCr && held.size === 0 && onlyComments(rest);
      held.add(rest);
      gaveUp = held.size > BUFFER_LIMIT;
      if (gaveUp) tooLarge();
      if (gaveUp || isHeartbeat) yield { bytes: held.take(), isEvent: false };
    }
  } catch (error) {
    if (held.size > 0) yield { bytes: held.take(), isEvent: false };
    throw error;
  }
  const tail = held.take();
  if (tail.length > 0) yield { bytes: tail, isEvent: kind === "ndjson" && isEvent(tail) };
}

function onlyComments(bytes: Uint8Array): boolean {
  return /^(:[^\r\n]*\r?\n)+$/.test(Buffer.from(bytes).toString("latin1"));
}

function dispatchesEvent(block: Buffer): boolean {
  let found = false;
  // The added LF settles a closing CR, which the parser would otherwise hold in case one follows.
  createParser({ onEvent: () => found = true }).feed(`${new TextDecoder().decode(block)}\n`);
  return found;
}
