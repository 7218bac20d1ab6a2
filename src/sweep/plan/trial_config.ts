// A trial as an ordinary config. It keeps of the user's only where traffic goes and how it is judged.
import { stringify } from "yaml";
import type { Config } from "../../rules/config/schema.ts";
import type { Endpoint } from "./endpoints.ts";
import { type Aimed, ruleName } from "./trial.ts";
import { TrialMatcher } from "./trial_matcher.ts";

export function cleanConfig(own: Config): string {
  return textOf(own, {});
}

/** `test` has patterns for the tests whose calls meet the faults. */
export function trialConfig(
  own: Config,
  faults: readonly Aimed[],
  test: string | string[] | undefined,
  known: readonly Endpoint[],
): string {
  const matcher = new TrialMatcher(faults.flatMap(({ call }) => call.end ? [] : call.endpoint), known);
  const global: unknown[] = [];
  const routes: Record<string, unknown[]> = Object.fromEntries(matcher.routeKeys.map((key) => [key, []]));
  for (const [index, aimed] of faults.entries()) {
    const { when: own, ...faults } = aimed.form.rule;
    const { end, endpoint } = aimed.call;
    const when = { test, ...end ? exchangeConditions(aimed) : matcher.conditionsFor(aimed), ...own };
    (end ? global : routes[endpoint.routeKey]).push({ name: ruleName(aimed, index), when, ...faults });
  }
  return textOf(own, { matching: matcher.matching, ...global.length > 0 && { global }, routes });
}

/** To count only the messages of one size keeps a pool's work in the background from moving the aim. */
function exchangeConditions({ sample: { service }, before, fault, form, bytes: size }: Aimed): object {
  const bytes = form.isBlackout ? undefined : size;
  const earlier = before.filter((one) => one.service === service && (bytes ?? one.messageBytes) === one.messageBytes);
  return { service, bytes, skip: earlier.length || undefined, first: fault.course === "lasts" ? undefined : 1 };
}

function textOf({ target, services, stubs, replay, discover, upstream, verdict }: Config, rules: object): string {
  return stringify({ target, services, stubs, replay, discover, upstream, verdict, ...rules }, { lineWidth: 0 });
}
