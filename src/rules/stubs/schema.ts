import * as z from "zod";
import { reason } from "../../base/reason.ts";
import { statusAllowsBody } from "../../net/http/message.ts";
import { whenSchema } from "../conditions/list.ts";
import { FRAMING_HEADERS } from "../faults/support/failure.ts";
import { parsePattern, type Pattern } from "../matching/pattern.ts";
import { data, headerMap, refuse, whole } from "../schema/values.ts";
import { placeholderProblem } from "./template.ts";

const stub = z.object({
  status: whole(200, 599).default(200).describe("The status code"),
  body: data().meta({ "x-bare-text": true }).optional().describe(
    "Text is sent as text/plain, a map or list as JSON. " +
      "`{{params.id}}`, `{{query.page}}`, `{{body.name}}` and `{{uuid}}` are filled in",
  ),
  headers: headerMap(FRAMING_HEADERS).optional().describe("Headers of the answer"),
  when: whenSchema.optional().describe("Conditions, which must all hold"),
}, "expected a map with a status, a body or headers").superRefine(({ status, body }, ctx) => {
  if (body !== undefined && !statusAllowsBody(status)) refuse(ctx, "body", `a ${status} has no body, so leave it out`);
});

export type StubOptions = z.output<typeof stub>;
export type StubsOptions = Record<string, StubOptions[]>;

export const stubsSchema = z.record(
  z.string(),
  z.array(stub).min(1, "expected an answer, or a list of them").meta({ "x-lone-map": true, "x-label": "Answers" }),
  'expected a map from routes, such as "GET /users/:id", to answers',
).superRefine((stubs, ctx) => {
  for (const [route, answers] of Object.entries(stubs)) {
    let pattern: Pattern;
    try {
      pattern = parsePattern(route);
    } catch (error) {
      refuse(ctx, route, reason(error));
      continue;
    }
    for (const [i, { body, headers }] of answers.entries()) {
      const message = placeholderProblem(JSON.stringify([body, headers]), pattern);
      if (message) ctx.addIssue({ code: "custom", path: [route, i], message });
    }
  }
}).meta({ "x-key-label": "Route" });
