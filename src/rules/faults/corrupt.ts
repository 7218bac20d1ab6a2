import * as z from "zod";
import { chunks } from "../../net/http/body.ts";
import { Cut } from "../../net/http/failures.ts";
import { type Body, HTTP2, type Reply } from "../../net/http/message.ts";
import { isJson } from "../../base/shared/is_json.ts";
import { refuse, whole } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";
import { bodyStep, measure } from "./support/body_fault.ts";
import { readText, writeBody } from "./support/text_body.ts";
import { plural } from "../../base/words.ts";

/** Where bytes are flipped in a body whose length cannot be known. */
const OPENING_BYTES = 64;
const BAD_CHUNK = new TextEncoder().encode("not-a-chunk-size\r\n");
const ON_HTTP2 = "reset the stream with PROTOCOL_ERROR";

export const corrupt = fault({
  name: "corrupt",
  description: "Damages the response: its bytes, its JSON, its framing, or all of it.",
  options: z.object({
    mode: z.enum(["bytes", "json", "chunk", "noise"]).default("bytes").describe(
      "`bytes` flips bytes; `json` sends cut-off JSON, well framed; `chunk` sends a good head, then bad framing; " +
        "`noise` sends no HTTP at all. On HTTP/2, those two reset the stream with PROTOCOL_ERROR",
    ),
    count: whole(1, 100_000).optional().describe("How many bytes are flipped, in mode `bytes`. By default 1"),
  }).superRefine(({ mode, count }, ctx) => {
    if (count !== undefined && mode !== "bytes") refuse(ctx, "count", `count has no effect in mode ${mode}`);
  }),
  example: { mode: "json" },
  sparesPreflights: true,
  explain: ({ mode, count = 1 }) =>
    ({
      bytes: `flips ${plural(count, "byte")} of the response`,
      json: "cuts the response's JSON short",
      chunk: "breaks the response's framing",
      noise: "sends noise in place of the response",
    })[mode],
  needsSocket: ({ mode }) => mode === "chunk" || mode === "noise",
  create({ mode, count = 1 }) {
    if (mode === "bytes") return bodyStep("content", (ctx, reply) => flipBytes(ctx, reply, count));
    if (mode === "json") return bodyStep("content", cutJson);
    if (mode === "chunk") return bodyStep("framing", breakFraming);
    return (ctx, next) => {
      ctx.onReply("content", () => sendNoise(ctx));
      return next();
    };
  },
});

async function flipBytes(ctx: FaultContext, reply: Reply, count: number): Promise<void> {
  const length = await measure(reply);
  const span = typeof length === "number" ? length : Math.max(OPENING_BYTES, count);
  // Floyd's sampling: distinct places, since a byte flipped twice would be whole again.
  const places = new Set<number>();
  for (let top = Math.max(0, span - count); top < span; top++) {
    const place = Math.floor(ctx.random() * (top + 1));
    places.add(places.has(place) ? top : place);
  }
  ctx.arm("the body ended before the bytes that were to be flipped", { spoils: true });
  reply.body = flipped(ctx, reply.body, [...places].sort((a, b) => a - b));
}

async function* flipped(ctx: FaultContext, body: Body, places: number[]): AsyncGenerator<Uint8Array> {
  let [offset, done] = [0, 0];
  for await (const chunk of chunks(body)) {
    const copy = places[done] < offset + chunk.length ? new Uint8Array(chunk) : chunk;
    while (places[done] < offset + chunk.length) copy[places[done++] - offset] ^= 0xff;
    if (copy !== chunk) {
      ctx.fire(`flipped ${plural(done, "byte")}`);
      ctx.spoil();
    }
    offset += chunk.length;
    yield copy;
  }
}

async function cutJson(ctx: FaultContext, reply: Reply): Promise<void> {
  const body = await readText(reply, "json");
  if (typeof body === "string") return ctx.skip(body);
  const text = body.text.trim();
  const half = text.slice(0, Math.ceil(text.length / 2)).replace(/[\ud800-\udbff]$/, "");
  // Half of a bare number is still JSON.
  writeBody(reply, isJson(half) ? `${half}e` : half);
  ctx.fire("cut the JSON short");
  ctx.spoil();
}

function breakFraming(ctx: FaultContext, reply: Reply): void {
  ctx.fire(ctx.protocol === HTTP2 ? `${ON_HTTP2}, since HTTP/2 has no chunks` : "sent a bad chunk size");
  ctx.spoil();
  reply.headers.delete("content-length");
  reply.body = { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(new Cut("close", BAD_CHUNK)) }) };
}

function sendNoise(ctx: FaultContext): never {
  ctx.fire(ctx.protocol === HTTP2 ? `${ON_HTTP2}, since noise would break other streams too` : "sent noise");
  // With the high bit set, no byte can be taken for part of a status line.
  throw new Cut("close", Uint8Array.from({ length: 256 }, () => 0x80 | ctx.random() * 0x80));
}
