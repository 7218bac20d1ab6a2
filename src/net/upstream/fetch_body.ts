import { setImmediate } from "node:timers";
import { keepShape } from "../../base/runtime/keep_shape.ts";
import type { Body } from "../http/message.ts";

/** What Deno allocates for every read that is not handed a buffer. For a small body that is a quarter of all the work. */
const READ_BYTES = "Deno" in globalThis ? 64 * 1024 : 0;

type Read = () => Promise<ReadableStreamReadResult<Uint8Array>>;

/**
 * A body that came whole with its head, as most do, is given as bytes, which spares two streams. No other is waited for.
 * `length` is NaN if none is declared.
 */
export async function bodyOf(stream: ReadableStream<Uint8Array>, length: number, onEnd: () => void): Promise<Body> {
  const read = readerOf(stream, length);
  let reading = read();
  const first = await new Promise<Uint8Array | void>((resolve) => {
    keepShape(setImmediate(resolve));
    reading.then(({ value }) => resolve(value), () => resolve());
  });
  if (first?.length === length) {
    onEnd();
    // Reading its end frees it.
    read().catch(() => {});
    return first;
  }
  return (async function* (): AsyncGenerator<Uint8Array> {
    for (let next; !(next = await reading).done; reading = read()) yield next.value;
    onEnd();
  })();
}

/** Deno's streams are JavaScript, and some of their objects exist only during a read. So this leaves one waiting. */
export function keepReadShapes(): void {
  if (READ_BYTES === 0) return;
  const stream = new ReadableStream({ type: "bytes", pull: (controller) => void controller.byobRequest });
  keepShape(stream.getReader({ mode: "byob" })).read(new Uint8Array(1));
}

function readerOf(stream: ReadableStream<Uint8Array>, length: number): Read {
  if (length < READ_BYTES) {
    const reader = stream.getReader({ mode: "byob" });
    // With a byte to spare, a body that is longer than it says cannot pass for whole.
    return () => reader.read(new Uint8Array(length + 1));
  }
  const reader = stream.getReader();
  return () => reader.read();
}
