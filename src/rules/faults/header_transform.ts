import * as z from "zod";
import type { HeaderList } from "../../net/http/header_list.ts";
import { HOP_BY_HOP } from "../../net/http/hop_by_hop.ts";
import { isMap } from "../schema/respell.ts";
import { headerMap, headerName } from "../schema/values.ts";
import { fault, type MaybePromise } from "./fault.ts";
import { FRAMING_HEADERS } from "./support/failure.ts";
import { hostPrivileges } from "./support/host_header.ts";
import { evaluate, isScript, type Script, script, scriptPrivileges } from "./support/script.ts";
import { applyHeaders, type ScriptContext, ScriptScope } from "./support/script_context.ts";
import { needsAnEdit, needsASide, sideWords } from "./support/sides.ts";

type Edits = Script | { set?: Record<string, string | string[]>; delete?: string[] };

function side(refused: string[]): z.ZodOptional<z.ZodType<Edits>> {
  const edits = z.object({
    set: headerMap(refused).optional().describe("Headers to set"),
    delete: z.array(headerName()).optional().describe("Headers to remove"),
  }).superRefine(needsAnEdit);
  return z.union([edits, script("headers")]).meta({ "x-kind": "script" }).optional();
}

export const headerTransform = fault({
  name: "headerTransform",
  description: "Edits the headers of the request, the response or both.",
  options: z.object({
    request: side([...FRAMING_HEADERS, ...HOP_BY_HOP]).describe("`set` and `delete`, or `(headers, ctx) => headers`"),
    response: side(FRAMING_HEADERS).describe("`set` and `delete`, or `(headers, ctx) => headers`"),
  }).superRefine(needsASide),
  example: { request: { delete: ["Authorization"] }, response: { set: { "Cache-Control": "no-store" } } },
  explain: (options) => `edits the headers of ${sideWords(options)}`,
  actsOnRequest: ({ request }) => request !== undefined,
  privileges: (options) => [
    ...scriptPrivileges(options),
    ...hostPrivileges(isScript(options.request) ? undefined : options.request?.set, ["request", "set"]),
  ],
  create(options) {
    const [editRequest, editResponse] = [options.request, options.response].map(editor);
    const scripted = isScript(options.request) || isScript(options.response);
    return async (ctx, next) => {
      const scope = scripted ? new ScriptScope(ctx) : undefined;
      if (await editRequest?.(ctx.request.headers, scope?.context)) ctx.fire("edited the request's headers");
      const reply = await (scope ? scope.next(next) : next());
      if (reply.source !== "proxy" && await editResponse?.(reply.headers, scope?.context)) {
        ctx.fire("edited the response's headers");
      }
      return scope ? scope.finish(reply) : reply;
    };
  },
});

/** Gives whether anything changed. */
type Editor = (headers: HeaderList, context?: ScriptContext) => MaybePromise<boolean>;

function editor(edits: Edits | undefined): Editor | undefined {
  if (edits === undefined) return undefined;
  if (isScript(edits)) {
    const run = evaluate(edits, "headers");
    return async (headers, context) => {
      const [before, given] = [headers.toObject(), headers.toObject()];
      const result = await run(given, context!) ?? given;
      if (!isMap(result)) throw new Error("the script must return the headers as an object");
      return applyHeaders(headers, before, result);
    };
  }
  const set = Object.entries(edits.set ?? {});
  return (headers) => {
    const { raw } = headers;
    for (const [name, value] of set) {
      // The client's Host would be replaced by the target's, so setting it to the same is a change too.
      if (headers.get(name) !== value || name.toLowerCase() === "host") headers.set(name, value);
    }
    for (const name of edits.delete ?? []) if (headers.has(name)) headers.delete(name);
    return headers.raw !== raw;
  };
}
