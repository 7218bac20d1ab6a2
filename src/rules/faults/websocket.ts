import * as z from "zod";
import { Cut } from "../../net/http/failures.ts";
import { refuse, time, whole } from "../schema/values.ts";
import { CloseSocket, type SocketEvent } from "../../net/http/tunnel.ts";
import { fault, type FaultContext } from "./fault.ts";
import { checkStreamOptions, rateOptions, StreamEffects, streamWords } from "./support/stream_faults.ts";
import { listed, plural } from "../../base/words.ts";

/** RFC 6455, 7.4: the other codes are reserved, or stand for a close that had no frame. */
const maySend = (code: number): boolean => code >= 3000 || code <= 1014 && (code < 1004 || code > 1006);

const options = z.object({
  direction: z.enum(["toClient", "toServer", "both"]).default("toClient")
    .describe("Which messages are acted on. With `both`, each direction has its own count"),
  delayMs: time().optional().describe("Passes each message on this long after it arrived"),
  ...rateOptions("messages"),
  closeAfter: whole(0).optional().describe("Closes both ends with a close frame after this many messages"),
  closeCode: whole(1000, 4999).refine(
    maySend,
    "expected 1000 to 1003, 1007 to 1014 or 3000 to 4999; for 1006 use cutAfter",
  )
    .optional().describe("The code of that close frame. By default 1011"),
  cutAfter: whole(0).optional().describe("Breaks the connection, with no close frame, after this many messages"),
  silenceAfter: whole(0).optional().describe("Leaves the socket open but passes nothing more, pings included"),
}).superRefine((given, ctx) => {
  checkStreamOptions(given, ["closeAfter", "cutAfter", "silenceAfter"], ctx);
  if (given.closeCode && given.closeAfter === undefined) refuse(ctx, "closeCode", "closeCode needs closeAfter");
});

type Options = z.output<typeof options>;

export const websocket = fault({
  name: "websocket",
  description: "Acts on whole WebSocket messages, in order. To read them, it keeps the two ends from agreeing on " +
    "compression.",
  options,
  example: { closeAfter: 3, closeCode: 1011 },
  explain: (given) =>
    listed(
      ...streamWords(given, "messages"),
      given.closeAfter !== undefined && `closes the socket after ${plural(given.closeAfter, "message")}`,
      given.cutAfter !== undefined && `cuts the socket after ${plural(given.cutAfter, "message")}`,
      given.silenceAfter !== undefined && `falls silent after ${plural(given.silenceAfter, "message")}`,
    ) + { toClient: " to the client", toServer: " to the server", both: " either way" }[given.direction],
  needsSocket: ({ cutAfter, silenceAfter }) => cutAfter !== undefined || silenceAfter !== undefined,
  actsOnRequest: () => true,
  create: (given) => (ctx, next) => {
    if (!ctx.request.websocket) {
      ctx.skip("the request is not a WebSocket handshake");
      return next();
    }
    ctx.request.headers.delete("sec-websocket-extensions");
    ctx.onReply("events", ({ tunnel }) => {
      if (!tunnel) return ctx.skip("the handshake was refused");
      ctx.arm("the socket closed before anything was due");
      const effects = new StreamEffects(ctx);
      for (const way of ["toClient", "toServer"] as const) {
        if (given.direction !== way && given.direction !== "both") continue;
        tunnel[way].push((events) => disturbed(ctx, events, given, effects, way));
      }
    });
    return next();
  },
});

async function* disturbed(
  ctx: FaultContext,
  events: AsyncIterable<SocketEvent>,
  given: Options,
  effects: StreamEffects,
  way: string,
): AsyncGenerator<SocketEvent> {
  let count = 0;
  const due = (): void => {
    if (count === given.silenceAfter || count === given.closeAfter || count === given.cutAfter) ctx.spoil();
    if (count === given.silenceAfter) effects.add(`silent after ${count}`);
    if (count !== given.closeAfter && count !== given.cutAfter) return;
    effects.add(`${count === given.cutAfter ? "cut" : "closed"} after ${count}`);
    throw count === given.cutAfter ? new Cut() : new CloseSocket(given.closeCode ?? 1011);
  };

  due();
  for await (const event of events) {
    if (count === given.silenceAfter) continue;
    const copies = event.type === "message" ? effects.copies(given, way) : 1;
    const at = event.at + (given.delayMs ?? 0);
    if (given.delayMs && copies > 0) {
      if (event.type === "message") effects.add("delayed");
      if (at > performance.now()) await ctx.sleep(at - performance.now());
    }
    for (let i = 0; i < copies; i++) yield { ...event, at };
    if (event.type !== "message") continue;
    count++;
    due();
  }
  // Not even the other end's leaving gets through a silence.
  if (count === given.silenceAfter) await ctx.sleep(Infinity);
}
