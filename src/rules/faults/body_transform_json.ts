import * as z from "zod";
import type { Message } from "../../net/http/body.ts";
import { data } from "../schema/values.ts";
import { fault, type FaultContext } from "./fault.ts";
import { deleteMembers, setMember } from "../../base/json/edit.ts";
import { askForWholeBody, disownOldBody } from "./support/cached_copy.ts";
import { needsAnEdit, needsASide, type Side, sideWords } from "./support/sides.ts";
import { readText, writeBody } from "./support/text_body.ts";

const edits = z.object({
  set: z.record(z.string(), data()).optional().describe("Members to set. Missing parents are made; `/list/-` appends"),
  delete: z.array(z.string()).optional().describe("Members to remove, after those are set"),
}).superRefine(needsAnEdit);

export const bodyTransformJSON = fault({
  name: "bodyTransformJSON",
  description: "Sets and deletes members of a JSON body. A key that starts with / is a JSON Pointer.",
  options: z.object({
    request: edits.optional().describe("Edits to the request"),
    response: edits.optional().describe("Edits to the response"),
  }).superRefine(needsASide),
  example: { response: { set: { "/address/city": null }, delete: ["email"] } },
  explain: (options) => `edits the JSON of ${sideWords(options)}`,
  actsOnRequest: ({ request }) => request !== undefined,
  create: ({ request, response }) => async (ctx, next) => {
    if (request) await edit(ctx, ctx.request, request, "request");
    if (response) askForWholeBody(ctx);
    const reply = await next();
    if (response && reply.source !== "proxy") {
      disownOldBody(ctx, reply, ["json"]);
      await edit(ctx, reply, response, "response");
    }
    return reply;
  },
});

async function edit(ctx: FaultContext, message: Message, wanted: z.output<typeof edits>, side: Side): Promise<void> {
  const body = await readText(message, "json");
  if (typeof body === "string") return ctx.skip(`${side}: ${body}`);
  let json = body.text;
  for (const [key, value] of Object.entries(wanted.set ?? {})) {
    const edited = setMember(json, key, value);
    if (edited === undefined) ctx.skip(`${side}: the JSON has no place for ${key}`);
    json = edited ?? json;
  }
  for (const key of wanted.delete ?? []) json = deleteMembers(json, [key]);
  if (json === body.text) return ctx.skip(`${side}: nothing changed`);
  writeBody(message, json);
  ctx.fire(`edited the ${side}'s JSON`);
}
