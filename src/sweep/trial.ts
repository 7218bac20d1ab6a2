import { stringify } from "yaml";
import type { Config } from "../rules/config/schema.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";
import { Aim } from "./aim.ts";
import type { Endpoint } from "./endpoints.ts";
import { type FaultName, formOf } from "./faults.ts";

export interface Injection {
  readonly endpoint: Endpoint;
  readonly fault: FaultName;
  /** Which of the endpoint's different calls meets it, from 1, and that call's first request with no fault. */
  readonly call: number;
  readonly sample: TrafficRecord;
}

/** What is tried on each endpoint. */
export interface Scope {
  faults: readonly FaultName[];
  /** How many of its different calls meet each fault. */
  calls: number;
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
export function injectionId({ endpoint, fault, call }: Injection): string {
  return `${endpoint.id} ${fault}${call > 1 ? `@${call}` : ""}`;
}

/** What meets a fault, for people: `GET /bans/:id (call 2)`. */
export function subjectOf({ endpoint, call }: Pick<Injection, "endpoint" | "call">): string {
  return call > 1 ? `${endpoint.id} (call ${call})` : endpoint.id;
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

/** A trial for each endpoint and each fault that can apply to it, on top of `under`. Writes come first, and later calls last. */
export function planTrials(
  endpoints: readonly Endpoint[],
  { faults, calls }: Scope,
  under: readonly Injection[] = [],
): Trial[] {
  const injections = endpoints.flatMap((endpoint) =>
    [...endpoint.calls.values()].slice(0, calls)
      .flatMap((sample, i) => faults.map((fault) => ({ endpoint, fault, call: i + 1, sample })))
  );
  return injections.filter(canApply)
    .sort((a, b) => a.call - b.call || Number(b.endpoint.write) - Number(a.endpoint.write))
    .map((injection) => trialOf([...under, injection], under.length));
}

/** A fault that lasts meets the later calls in the first one's trial. */
function canApply(injection: Injection): boolean {
  const { lasts, rule } = formOf(injection);
  return (injection.call === 1 || !lasts) && rule(injection.sample) !== undefined;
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
    const { endpoint, sample } = injection;
    const { lasts, rule } = formOf(injection);
    const when = { ...aim.at(endpoint, sample), first: lasts ? undefined : 1 };
    routes[endpoint.routeKey].push({ name: ruleName(injection, index), when, ...rule(sample) });
  }
  return stringify({ target, services, upstream, verdict, matching: aim.matching, routes }, { lineWidth: 0 });
}
