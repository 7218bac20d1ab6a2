import * as z from "zod";
import type { MaybePromise } from "../faults/fault.ts";
import { body } from "./body.ts";
import { bytes } from "./bytes.ts";
import type { Condition, ConditionContext, Test } from "./condition.ts";
import { count } from "./count.ts";
import { header } from "./header.ts";
import { host } from "./host.ts";
import { method } from "./method.ts";
import { operation } from "./operation.ts";
import { path } from "./path.ts";
import { probability } from "./probability.ts";
import { query } from "./query.ts";
import { service } from "./service.ts";
import { site } from "./site.ts";
import { test } from "./test_id.ts";
import { timeWindow } from "./time_window.ts";

/** In the order that they are tested, so a count sees only the requests that passed the tests before it. */
const BUILT_IN = [
  service,
  host,
  test,
  site,
  method,
  path,
  header,
  query,
  operation,
  body,
  bytes,
  timeWindow,
  count,
  probability,
] as const;

const CONDITIONS: readonly Condition[] = BUILT_IN;

type KeysOf<List> = List extends readonly [{ keys: infer Keys }, ...infer Rest] ? Keys & KeysOf<Rest> : unknown;

const keys: KeysOf<typeof BUILT_IN> = Object.assign({}, ...CONDITIONS.map((one) => one.keys));

export const whenSchema = z.object(keys)
  .superRefine((when, ctx) => CONDITIONS.forEach((one) => one.check?.(when, ctx)))
  .meta({ "x-noun": "condition" });

/** The keys that need nothing of HTTP. */
export const TCP_CONDITIONS: readonly string[] = [service, test, body, bytes, timeWindow, count, probability]
  .flatMap((one) => Object.keys(one.keys)).filter((key) => key !== "per");

export type When = z.output<typeof whenSchema>;

export function compileWhen(when: When, since: number): Test {
  return allOf(CONDITIONS.flatMap((one) => one.create(when, since) ?? []));
}

/** Tests in order and stops at the first that fails. It gives a promise only from the first test that does. */
export function allOf(tests: readonly Test[]): Test {
  const from = (start: number, ctx: ConditionContext): MaybePromise<boolean> => {
    for (let i = start; i < tests.length; i++) {
      const holds = tests[i](ctx);
      if (holds === false) return false;
      if (holds !== true) return holds.then((held) => held && from(i + 1, ctx));
    }
    return true;
  };
  return (ctx) => from(0, ctx);
}

/** Whether testing these conditions would count a CORS preflight. */
export function countsRequests(when: When): boolean {
  return count.create(when, 0) !== undefined;
}

/** The conditions in words, such as "POST only, the first 2 requests". */
export function explainWhen(when: When): string {
  return CONDITIONS.flatMap((one) => one.explain(when)).filter(Boolean).join(", ");
}
