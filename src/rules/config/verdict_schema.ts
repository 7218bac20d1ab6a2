import { METHODS } from "node:http";
import * as z from "zod";
import { finding } from "../../base/api.ts";
import { parsePattern } from "../matching/pattern.ts";
import { refuse, time, whole } from "../schema/values.ts";

export const DEFAULT_GATHER_MS = 25;

const fields = z.array(z.string().trim().min(1, "expected a name, or a JSON Pointer such as /order/ref"));

/** As against a route, which has a method or starts with its path. `*` and `*rest` are paths. */
export function isOperationName(key: string): boolean {
  return /^\*?[\w$]\S*$/.test(key) && !/^\*[a-z]\w*$/.test(key) && !METHODS.includes(key.split("/")[0]);
}

function checkRoute(key: string, ctx: z.RefinementCtx): void {
  try {
    parsePattern(key);
  } catch (error) {
    ctx.addIssue((error as Error).message);
  }
}

const route = z.string().superRefine(checkRoute);
const routeOrOperation = z.string().superRefine((key, ctx) => isOperationName(key) ? undefined : checkRoute(key, ctx));

const waiver = z.object({
  kind: finding.shape.kind.optional(),
  route: route.optional(),
  operation: z.string().min(1, "expected an operation's name").optional(),
}, "expected a map, such as { kind: no-backoff, route: GET /poll }").superRefine((given, ctx) => {
  if (Object.keys(given).length === 0) refuse(ctx, undefined, "expected a kind, a route or an operation");
});

const expect = z.object({
  maxAttempts: whole(1).optional().describe("A call is attempted this many times at most"),
  timeoutMs: time(1).optional().describe("The client waits no longer than this for a request that a fault holds"),
  noRetryOn: z.array(whole(400, 599)).optional().describe("Statuses after which a call is not tried again"),
  jitter: z.boolean().optional().describe("The pauses before retries vary"),
});

export const verdictSchema = z.object({
  idempotencyKeys: fields.optional().describe("More names, or JSON Pointers, that hold an idempotency key"),
  reads: z.array(routeOrOperation).optional().describe("Routes or operations that only read, whatever their method"),
  ignoreFields: fields.optional().describe("Names, or JSON Pointers, whose value may differ between a call's attempts"),
  ignore: z.array(waiver).meta({ examples: [[{ kind: "no-backoff", route: "GET /poll" }]] }).optional().describe(
    "Findings that do not count, each by its `kind`, `route` or `operation`",
  ),
  gatherMs: time().optional()
    .describe(
      `How long a call's first injected failure waits for parallel calls. By default ${DEFAULT_GATHER_MS}; 0 is off`,
    ),
  expect: expect.optional().describe("More that the client is held to. Each is checked only if it is given"),
});

export type VerdictOptions = z.output<typeof verdictSchema>;
export type Expectations = z.output<typeof expect>;
