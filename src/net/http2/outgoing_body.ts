import type { Http2Stream } from "node:http2";
import { drained } from "../http/body.ts";
import { HeaderList } from "../http/header_list.ts";
import { endToEnd } from "../http/hop_by_hop.ts";
import { sendFields } from "./fields.ts";
import { isOpen } from "./session.ts";

// These are for streams that were opened with `waitForTrailers`. On any other, the runtimes mark the body as finished
// before they reset the stream, and the other end takes a part of it for the whole.

/** The next chunk waits for what this gives. */
export function writeChunk(stream: Http2Stream, chunk: Uint8Array): Promise<void> | undefined {
  return chunk.length === 0 || stream.write(chunk) ? undefined : drained(stream);
}

export function endBody(stream: Http2Stream, last: Uint8Array | undefined, trailers: readonly string[]): void {
  stream.once("wantTrailers", () => {
    if (!isOpen(stream)) return;
    sendFields(endToEnd(new HeaderList(trailers)), (fields) => stream.sendTrailers(fields));
  });
  stream.end(last);
}

export function reset(stream: Http2Stream, code: number): void {
  // With nobody to ask for trailers, Bun would finish the body without them.
  if (isOpen(stream)) stream.on("wantTrailers", () => {}).close(code);
}

/** Resets the stream once what has been written to it has left. */
export function resetAfterWrites(stream: Http2Stream, code: number): void {
  if (stream.writableLength === 0) reset(stream, code);
  else stream.write(new Uint8Array(), () => reset(stream, code));
}
