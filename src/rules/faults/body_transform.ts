import * as z from "zod";
import type { Message } from "../../net/http/body.ts";
import { fault } from "./fault.ts";
import { bodyValue } from "./support/body_value.ts";
import { askForWholeBody, disownOldBody } from "./support/cached_copy.ts";
import { evaluate, script, type ScriptFunction, scriptPrivileges } from "./support/script.ts";
import { ScriptScope } from "./support/script_context.ts";
import { needsASide, type Side, sideWords } from "./support/sides.ts";
import { readText, writeBody } from "./support/text_body.ts";

export const bodyTransform = fault({
  name: "bodyTransform",
  description: "Edits a JSON, form or text body with a script.",
  options: z.object({
    request: script("body").optional().describe("`(body, ctx) => body`, for the request"),
    response: script("body").optional().describe("`(body, ctx) => body`, for the response"),
  }).superRefine(needsASide),
  example: { response: "(body, ctx) => ({ ...body, path: ctx.path })" },
  explain: (options) => `runs a script on the body of ${sideWords(options)}`,
  actsOnRequest: ({ request }) => request !== undefined,
  privileges: (options) => scriptPrivileges(options),
  create(options) {
    const [onRequest, onResponse] = [options.request, options.response].map((s) => s && evaluate(s, "body"));
    return async (ctx, next) => {
      const scope = new ScriptScope(ctx);
      const edit = async (message: Message, run: ScriptFunction, side: Side): Promise<void> => {
        const body = await readText(message);
        if (typeof body === "string") return ctx.skip(`${side}: ${body}`);
        const { value, write } = bodyValue(body);
        const result = await run(value, scope.context);
        const content = write(result === undefined ? value : result);
        if (content === undefined) return ctx.skip(`${side}: the script left the body as it was`);
        writeBody(message, content);
        ctx.fire(`edited the ${side}'s body`);
      };
      if (onRequest) await edit(ctx.request, onRequest, "request");
      if (onResponse) askForWholeBody(ctx);
      const reply = await scope.next(next);
      if (onResponse && reply.source !== "proxy") {
        disownOldBody(ctx, reply, ["json", "form", "text"]);
        await edit(reply, onResponse, "response");
      }
      return scope.finish(reply);
    };
  },
});
