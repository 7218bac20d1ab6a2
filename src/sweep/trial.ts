import { stringify } from "yaml";
import type { Config } from "../config/schema.ts";
import { Aim } from "./aim.ts";
import type { Endpoint } from "./endpoints.ts";
import { type FaultName, formOf } from "./faults.ts";

export interface Injection {
  readonly endpoint: Endpoint;
  readonly fault: FaultName;
}

/** One run of the command, under one fault or several. */
export interface Trial {
  /** The same from run to run: `GET /primary hang + GET /backup error`. */
  readonly id: string;
  readonly faults: readonly Injection[];
  /** How many of them are only there to reveal the last one's endpoint, as a fallback. */
  readonly revealing: number;
}

/** Also the name of its rule. */
export function injectionId({ endpoint, fault }: Injection): string {
  return `${endpoint.id} ${fault}`;
}

export function trialOf(faults: readonly Injection[], revealing = 0): Trial {
  return { id: faults.map(injectionId).join(" + "), faults, revealing };
}

/** The faults that a trial is about. */
export function testedBy({ faults, revealing }: Trial): readonly Injection[] {
  return faults.slice(revealing);
}

/** A rule's name has a limit, and an endpoint has none. */
export function ruleName(injection: Injection, index: number): string {
  const id = injectionId(injection);
  return id.length <= 200 ? id : `fault ${index + 1}: ${injection.fault}`;
}

/** A trial for each endpoint and each fault that can apply to it, on top of `under`. Writes come first. */
export function planTrials(
  endpoints: readonly Endpoint[],
  faults: readonly FaultName[],
  under: readonly Injection[] = [],
): Trial[] {
  return endpoints.toSorted((a, b) => Number(b.write) - Number(a.write)).flatMap((endpoint) =>
    faults.filter((fault) => formOf({ endpoint, fault }).rule(endpoint.sample))
      .map((fault) => trialOf([...under, { endpoint, fault }], under.length))
  );
}

/** An ordinary config that injects these faults, and keeps of the user's only where traffic goes and how it is judged. */
export function configText(
  { target, services, upstream, verdict }: Config,
  faults: readonly Injection[],
  known: readonly Endpoint[],
): string {
  const aim = new Aim(faults.map(({ endpoint }) => endpoint), known);
  const routes: Record<string, unknown[]> = Object.fromEntries(aim.routeKeys.map((key) => [key, []]));
  for (const [index, injection] of faults.entries()) {
    const { endpoint } = injection;
    const { lasts, rule } = formOf(injection);
    const when = { ...aim.at(endpoint), first: lasts ? undefined : 1 };
    routes[endpoint.routeKey].push({ name: ruleName(injection, index), when, ...rule(endpoint.sample) });
  }
  return stringify({ target, services, upstream, verdict, matching: aim.matching, routes }, { lineWidth: 0 });
}
