// Puts parts of a request into a failure's body, as an error that names its request's id needs.
import * as z from "zod";
import { memberText, setMember } from "../../../base/json/edit.ts";
import { valueAt } from "../../../base/json/pointer.ts";
import type { Reply } from "../../../net/http/message.ts";
import { refuse } from "../../schema/values.ts";
import type { FaultContext } from "../fault.ts";

type Echo = Record<string, string>;

/** Holds a value's place, so that its text goes in as it came: a double cannot hold all the digits of a 64-bit id. */
const PLACEHOLDER = "\0echo";

export const echoOption = z.record(z.string(), z.string("expected a name, or a JSON Pointer such as /id")).optional()
  .describe("Places in `body`, each with the place in the request's JSON whose value it takes, as `{ /id: /id }`");

export function refuseIdleEcho({ body, echo = {} }: { body?: unknown; echo?: Echo }, ctx: z.RefinementCtx): void {
  const missing = Object.keys(echo).find((place) => valueAt(body, place) === undefined);
  if (missing !== undefined) refuse(ctx, "echo", `body has no ${missing}; put null there, to hold its place`);
}

export function withEcho(
  fail: (ctx: FaultContext) => Reply,
  body: unknown,
  echo: Echo,
): (ctx: FaultContext) => Promise<Reply | void> {
  const written = JSON.stringify(body);
  return async (ctx) => {
    const content = await ctx.content();
    if (!content) return;
    let text = written;
    for (const [to, from] of Object.entries(echo)) {
      const value = content.json === undefined ? undefined : memberText(content.text, from);
      if (value === undefined) return ctx.skip(`the request has no ${from} to echo`);
      text = setMember(text, to, PLACEHOLDER)?.replace(JSON.stringify(PLACEHOLDER), () => value) ?? text;
    }
    const reply = fail(ctx);
    if (reply.body === null) return reply;
    const bytes = new TextEncoder().encode(text);
    reply.headers.set("content-length", String(bytes.length));
    return { ...reply, body: bytes };
  };
}
