import { toReadableStream } from "../src/net/http/web_stream.ts";
import type { Ctx } from "./route.ts";

const PIECE_LENGTH = 32 * 1024;

/**
 * Answers with `whole`, whose one list named `entries` is empty and stands for these. Each is made only when the caller is
 * ready for it, so an answer that is not being read holds one piece.
 */
export async function longJson(
  c: Ctx,
  whole: object,
  entries: Iterable<object> | AsyncIterable<object>,
): Promise<Response> {
  const [before, after] = JSON.stringify(whole).split('"entries":[]');
  const utf8 = new TextEncoder();
  let isLast = false;
  async function* pieces(): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    let [text, comma] = [`${before}"entries":[`, ""];
    for await (const entry of entries) {
      text += comma + JSON.stringify(entry);
      comma = ",";
      if (text.length < PIECE_LENGTH) continue;
      const piece = utf8.encode(text);
      text = "";
      yield piece;
    }
    isLast = true;
    yield utf8.encode(`${text}]${after}`);
  }
  const rest = pieces();
  const { value: first } = await rest.next();
  c.header("content-type", "application/json");
  if (isLast) return c.body(first);
  return c.body(toReadableStream(async function* () {
    yield first;
    yield* rest;
  }()));
}
