// A trial as an ordinary config. It keeps of the user's only where traffic goes and how it is judged.
import { stringify } from "yaml";
import type { Config } from "../../rules/config/schema.ts";
import { formOf } from "../faults/list.ts";
import type { Endpoint } from "./endpoints.ts";
import { type Aimed, ruleName } from "./trial.ts";
import { TrialMatcher } from "./trial_matcher.ts";

export function cleanConfig(own: Config): string {
  return textOf(own, {});
}

/** `test` is a pattern for the test whose calls meet the faults. */
export function trialConfig(
  own: Config,
  faults: readonly Aimed[],
  test: string | undefined,
  known: readonly Endpoint[],
): string {
  const matcher = new TrialMatcher(faults.map(({ call }) => call.endpoint), known);
  const routes: Record<string, unknown[]> = Object.fromEntries(matcher.routeKeys.map((key) => [key, []]));
  for (const [index, aimed] of faults.entries()) {
    const { call, fault, sample } = aimed;
    const when = { test, ...matcher.conditionsFor(aimed) };
    routes[call.endpoint.routeKey].push({ name: ruleName(aimed, index), when, ...formOf(fault, sample).rule(sample) });
  }
  return textOf(own, { matching: matcher.matching, routes });
}

function textOf({ target, services, discover, upstream, verdict }: Config, rules: object): string {
  return stringify({ target, services, discover, upstream, verdict, ...rules }, { lineWidth: 0 });
}
