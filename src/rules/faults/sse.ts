import * as z from "zod";
import { decoded, forgetOldBody } from "../../net/http/content_coding.ts";
import { Cut } from "../../net/http/failures.ts";
import { bodyKind } from "../../net/http/media_type.ts";
import type { Body } from "../../net/http/message.ts";
import { data, refuse, time, whole } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";
import { bodyStep } from "./support/body_fault.ts";
import { eventBlocks } from "./support/event_blocks.ts";
import { checkStreamOptions, rateOptions, StreamEffects, streamWords } from "./support/stream_faults.ts";
import { formatTime, listed, plural } from "../../base/words.ts";

const options = z.object({
  cutAfter: whole(0).optional().describe("Breaks the connection after this many events"),
  endAfter: whole(0).optional().describe("Ends the stream, cleanly but early, after this many events"),
  stallAfter: whole(0).optional().describe("Pauses after this many events"),
  stallMs: time(1).optional().describe("How long that pause is"),
  injectAfter: whole(0).optional().describe("Adds an event after this many"),
  inject: z.object({
    event: z.string().regex(/^[^\r\n]+$/, "expected one line of text").optional().describe("Its type; NDJSON has none"),
    data: data().refine((value) => value !== undefined, "expected the event's data").describe("Text, or a map as JSON"),
  }).optional().describe("The event to add"),
  delayMs: time().optional().describe("Pauses this long before each event"),
  ...rateOptions("events"),
}).superRefine((given, ctx) => {
  checkStreamOptions(given, ["cutAfter", "endAfter"], ctx);
  const last = given.cutAfter ?? given.endAfter ?? Infinity;
  for (const [count, partner] of [["stallAfter", "stallMs"], ["injectAfter", "inject"]] as const) {
    if (given[count] === undefined && given[partner] !== undefined) refuse(ctx, partner, `${partner} needs ${count}`);
    if (given[count] !== undefined && given[partner] === undefined) refuse(ctx, count, `${count} needs ${partner}`);
    if ((given[count] ?? 0) > last) refuse(ctx, count, `the stream is over after ${plural(last, "event")}`);
  }
});

type Options = z.output<typeof options>;

export const sse = fault({
  name: "sse",
  description: "Acts on whole events of a live text/event-stream, or on lines of NDJSON. " +
    "Counts are of the upstream's events; comments pass uncounted.",
  options,
  example: { injectAfter: 2, inject: { event: "error", data: { error: { message: "Overloaded" } } }, cutAfter: 3 },
  explain: (given) =>
    listed(
      ...streamWords(given, "events"),
      given.stallMs !== undefined &&
        `pauses for ${formatTime(given.stallMs)} after ${plural(given.stallAfter!, "event")}`,
      given.injectAfter !== undefined && `adds an event after ${given.injectAfter}`,
      given.cutAfter !== undefined && `cuts the stream after ${plural(given.cutAfter, "event")}`,
      given.endAfter !== undefined && `ends the stream after ${plural(given.endAfter, "event")}`,
    ),
  create: (given) =>
    bodyStep("events", (ctx, reply) => {
      const kind = bodyKind(reply.headers);
      if (kind !== "sse" && kind !== "ndjson") return ctx.skip("the response is not an event stream or NDJSON");
      const body = decoded(reply.headers, reply.body);
      if (typeof body === "string") return ctx.skip(body);
      ctx.arm("the stream ended before anything was due", { spoils: (given.cutAfter ?? given.endAfter) !== undefined });
      forgetOldBody(reply.headers);
      reply.body = disturbed(ctx, body, kind, given);
    }),
});

async function* disturbed(
  ctx: FaultContext,
  body: Body,
  kind: "sse" | "ndjson",
  given: Options,
): AsyncGenerator<Uint8Array> {
  const effects = new StreamEffects(ctx);
  let endsLine = true;

  /** Does what is due after `count` events, and gives whether the stream is over. */
  async function* due(count: number): AsyncGenerator<Uint8Array, boolean> {
    if (count === given.stallAfter) {
      effects.add(`stalled after ${count}`);
      await ctx.sleep(given.stallMs!);
    }
    if (count === given.injectAfter) {
      effects.add(`injected after ${count}`);
      yield new TextEncoder().encode((endsLine ? "" : "\n") + written(given.inject!, kind));
    }
    if (count === given.cutAfter) {
      effects.add(`cut after ${count}`);
      throw new Cut();
    }
    if (count !== given.endAfter) return false;
    effects.add(`ended after ${count}`);
    ctx.spoil();
    return true;
  }

  let [count, copies] = [0, 1];
  if (yield* due(count)) return;
  for await (const block of eventBlocks(body, kind, () => ctx.skip("an event is over 16 MiB, so the rest passed"))) {
    if (!block.isEvent) {
      if (copies > 0 || !block.isLineEnd) yield block.bytes;
      copies = 1;
      continue;
    }
    copies = effects.copies(given);
    if (given.delayMs && copies > 0) {
      effects.add("delayed");
      await ctx.sleep(given.delayMs);
    }
    // The last line of NDJSON may lack its line end.
    endsLine = kind === "sse" || block.bytes.at(-1) === 0x0a;
    if (copies > 0) yield block.bytes;
    if (copies > 1) yield* endsLine ? [block.bytes] : [Uint8Array.of(0x0a), block.bytes];
    if (yield* due(++count)) return;
  }
}

function written({ event, data }: NonNullable<Options["inject"]>, kind: "sse" | "ndjson"): string {
  const text = typeof data === "string" ? data : JSON.stringify(data);
  if (kind === "ndjson") return `${text}\n`;
  const lines = text.split(/\r\n|\r|\n/).map((line) => `data: ${line}\n`);
  return `${event === undefined ? "" : `event: ${event}\n`}${lines.join("")}\n`;
}
