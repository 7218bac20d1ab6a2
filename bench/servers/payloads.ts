import { crc32 } from "node:zlib";

export const HELLO_PATH = "/api/hello";

/** 94 bytes, as in the originals' published comparison. */
export const HELLO = JSON.stringify({ message: "Hello from the upstream", padding: "x".repeat(44) });

export const GRPC_PATH = "/bench.Greeter/GetHello";

/** The same, framed as a gRPC message. */
export const GRPC_MESSAGE = `\0\0\0\0${String.fromCharCode(HELLO.length)}${HELLO}`;

const BLOCK = Uint8Array.from({ length: 250_000 }, (_, index) => Math.imul(index, 2654435761) >>> 24);

/** A body of any size. Its blocks are numbered, so that a checksum notices two that changed places. */
export function* blocks(bytes: number): Generator<Uint8Array<ArrayBuffer>> {
  for (let offset = 0; offset < bytes; offset += BLOCK.length) {
    const block = BLOCK.slice(0, bytes - offset);
    new DataView(block.buffer).setUint32(0, offset);
    yield block;
  }
}

/** A body's length and checksum. `pace` is awaited after each chunk, with the bytes read so far. */
export async function fingerprint(
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  pace?: (bytes: number) => Promise<void> | undefined,
): Promise<string> {
  let bytes = 0;
  let checksum = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (chunk.length > 0) checksum = crc32(chunk, checksum);
    await pace?.(bytes);
  }
  return `${bytes} bytes with CRC ${checksum}`;
}

export function expectSame(received: string, expected: string): void {
  if (received !== expected) throw new Error(`got ${received.slice(0, 120)}, expected ${expected}`);
}
