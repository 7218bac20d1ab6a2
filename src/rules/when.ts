import { Buffer } from "node:buffer";
import type { When } from "../config/when_schema.ts";
import type { FaultContext, MaybePromise } from "../faults/fault.ts";
import { formatShare, formatTime, plural } from "../faults/support/words.ts";
import { queryOf } from "../http/request_target.ts";

export type Condition = (ctx: FaultContext) => MaybePromise<boolean>;

/** Conditions are tested in a fixed order, so a count sees only the requests that passed the tests before it. */
export function compileWhen(when: When, since: number): Condition {
  const tests = plainTests(when, since);
  const { skip = 0, first, every = 1, per, probability } = when;
  const counts = (when.skip ?? first ?? when.every) !== undefined;
  const upTo = first !== undefined ? skip + first : every === 1 ? skip : undefined;
  const lucky = (ctx: FaultContext): boolean => probability === undefined || ctx.random() < probability;
  const counted = async (ctx: FaultContext): Promise<boolean> => {
    const key = per === "url" ? `${ctx.request.method} ${ctx.request.url}` : undefined;
    const count = (await ctx.count({ key, upTo })).count - skip;
    return count >= 1 && count <= (first ?? Infinity) && count % every === 0 && lucky(ctx);
  };
  return (ctx) => tests.every((test) => test(ctx)) && (counts ? counted(ctx) : lucky(ctx));
}

function plainTests(when: When, since: number): ((ctx: FaultContext) => boolean)[] {
  const { method, header = {}, query = {}, afterMs = 0, forMs = Infinity, repeatMs = Infinity } = when;
  const tests: ((ctx: FaultContext) => boolean)[] = [];
  if (method) tests.push(({ request }) => method.includes(request.method));
  for (const [name, wanted] of Object.entries(header)) {
    // A header's bytes arrive as Latin-1, and clients write other letters in that or in UTF-8.
    const forms = [...new Set([wanted, Buffer.from(wanted).toString("latin1")])].map(wildcard);
    tests.push(({ request }) => forms.some((matches) => matches(request.headers.get(name))));
  }
  for (const [name, wanted] of Object.entries(query)) {
    const matches = wildcard(wanted);
    tests.push(({ request }) => new URLSearchParams(queryOf(request.url)).getAll(name).some(matches));
  }
  if (afterMs > 0 || forMs < Infinity) {
    tests.push((ctx) => {
      const open = Math.max(0, ctx.now() - since) - afterMs;
      return open >= 0 && open % repeatMs < forMs;
    });
  }
  return tests;
}

/** Matches without a regular expression, whose backtracking a long header could make very slow. */
function wildcard(pattern: string): (value: string | undefined) => boolean {
  const [start, ...middle] = pattern.split("*");
  const end = middle.pop();
  return (value) => {
    if (value === undefined || end === undefined) return value === start;
    if (!value.startsWith(start)) return false;
    let at = start.length;
    for (const part of middle) {
      const found = value.indexOf(part, at);
      if (found === -1) return false;
      at = found + part.length;
    }
    return value.length - end.length >= at && value.endsWith(end);
  };
}

/** The conditions in words, such as "POST only, the first 2 requests". */
export function explainWhen(when: When): string {
  const { method, header = {}, query = {}, afterMs, forMs, repeatMs, skip, first, every, per, probability } = when;
  return [
    method && `${method.join(" or ")} only`,
    ...Object.entries(header).map(([name, value]) => `with ${name}: ${value}`),
    ...Object.entries(query).map(([name, value]) => `with ?${name}=${value}`),
    afterMs && `from ${formatTime(afterMs)} on`,
    forMs && `for ${formatTime(forMs)}${repeatMs ? ` in every ${formatTime(repeatMs)}` : ""}`,
    skip && `after ${plural(skip, "request")}`,
    first && `the ${skip ? "next" : "first"} ${first === 1 ? "request" : `${first} requests`}`,
    every && `one request in every ${every}`,
    per === "url" && "counting each URL apart",
    probability !== undefined && `${formatShare(probability)} of the time`,
  ].filter(Boolean).join(", ");
}
