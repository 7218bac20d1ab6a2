import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { chunks } from "./body.ts";
import { Channel } from "./channel.ts";
import type { HeaderList } from "./header_list.ts";
import type { Body } from "./message.ts";

type Format = "Gunzip" | "Inflate" | "InflateRaw" | "BrotliDecompress" | "ZstdDecompress";

/** Gives zlib's name for the format of a body that starts with this byte. */
type Decoder = (firstByte: number) => Format;

const DECODERS = new Map<string, Decoder | undefined>([
  ["gzip", () => "Gunzip"],
  ["x-gzip", () => "Gunzip"],
  // Some servers leave out the zlib wrapper (RFC 9110, 8.4.1.2), whose first byte always ends in 8.
  ["deflate", (firstByte) => (firstByte & 0x0f) === 8 ? "Inflate" : "InflateRaw"],
  ["br", () => "BrotliDecompress"],
  ["zstd", "createZstdDecompress" in zlib ? () => "ZstdDecompress" : undefined],
]);

/** Each takes a decoder with buffers of its own. */
const MAX_CODINGS = 5;

/** Headers that vouch for the exact bytes, and so are wrong for any others. */
const BOUND_TO_BYTES = [
  "content-encoding",
  "content-length",
  "transfer-encoding",
  "etag",
  "last-modified",
  "accept-ranges",
  "content-md5",
  "digest",
  "content-digest",
  "repr-digest",
];

/** The body with its `Content-Encoding` undone as it streams, or the reason why that cannot be done. */
export function decoded(headers: HeaderList, body: Body): Body | string {
  const decoders = decodersFor(headers);
  return typeof decoders === "string" ? decoders : decoders.reduce<Body>(decode, body);
}

/** The same for a body that is already whole, and small enough to be decoded on the spot. */
export function decodedWhole(headers: HeaderList, bytes: Uint8Array, limit: number): Uint8Array | string {
  const decoders = decodersFor(headers);
  if (typeof decoders === "string") return decoders;
  try {
    return decoders.reduce((coded, formatOf) => {
      const name = formatOf(coded[0]).replace(/^./, (letter) => letter.toLowerCase()) as Uncapitalize<Format>;
      return zlib[`${name}Sync`](coded, { maxOutputLength: limit });
    }, bytes);
  } catch (error) {
    const isTooLarge = (error as { code?: string }).code === "ERR_BUFFER_TOO_LARGE";
    return isTooLarge
      ? `the body is over ${limit / 1024 / 1024} MiB when decompressed`
      : "the body does not decompress";
  }
}

/** In the order that they apply. */
function decodersFor(headers: HeaderList): Decoder[] | string {
  const decoders: Decoder[] = [];
  const codings = (headers.get("content-encoding") ?? "").toLowerCase().split(",").map((coding) => coding.trim());
  if (codings.length > MAX_CODINGS) return `the body is encoded more than ${MAX_CODINGS} times over`;
  for (const coding of codings.reverse()) {
    if (coding === "" || coding === "identity") continue;
    const decoder = DECODERS.get(coding);
    if (!decoder) return `the body is encoded as ${coding}, which cannot be decoded`;
    decoders.push(decoder);
  }
  return decoders;
}

/** Makes the headers describe a body that was decoded and changed. */
export function forgetOldBody(headers: HeaderList): void {
  for (const name of BOUND_TO_BYTES) headers.delete(name);
}

async function* decode(body: Body, formatOf: Decoder): AsyncGenerator<Uint8Array> {
  let decoder: Transform | undefined;
  const output = new Channel<Uint8Array>({ pause: () => decoder?.pause(), resume: () => decoder?.resume() });
  const start = (firstByte: number): Transform =>
    zlib[`create${formatOf(firstByte)}`]()
      .on("data", (chunk: Uint8Array) => output.push(chunk, chunk.length))
      .on("end", () => output.close())
      .on("error", (error) => output.close(error));
  const feed = async (): Promise<void> => {
    for await (const chunk of chunks(body)) {
      if (chunk.length === 0) continue;
      const open = decoder ??= start(chunk[0]);
      if (open.destroyed) return;
      await new Promise((written) => open.write(chunk, written));
    }
    if (decoder) decoder.end();
    else output.close();
  };
  // What was decoded before the source broke still counts, so the failure waits for the decoder to hand it over.
  feed().catch((error) => setTimeout(() => output.close(error)));
  try {
    yield* output;
  } finally {
    decoder?.destroy();
  }
}
