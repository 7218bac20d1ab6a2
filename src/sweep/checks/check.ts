import type { Finding } from "../../base/api.ts";
import { listed } from "../../base/words.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Expectations } from "../../rules/config/verdict_schema.ts";
import { formOf } from "../faults/list.ts";
import type { TestRun } from "../observation.ts";
import type { Endpoints } from "../plan/endpoints.ts";
import { type Aimed, type Injection, subjectOf, type Trial } from "../plan/trial.ts";
import type { Baseline } from "./baseline.ts";

export const OUTCOMES = ["not-reached", "flaky", "hung", "finding", "failed", "unnoticed", "survived"] as const;

export type Outcome = typeof OUTCOMES[number];

export type Kind = Finding["kind"] | "hang" | "lost-write" | "not-retried" | "failed-retry" | "long-timeout";

/** A fault that fired, and the first request that met it. */
export interface Hit extends Aimed {
  record: TrafficRecord;
  /** Whether its call was made more often than the test makes it anyway. */
  wasRetried: boolean;
}

/** A trial's run, and what to compare it with. At least one of its faults fired. */
export interface Evidence {
  trial: Trial<Aimed>;
  /** Of the faults that the trial is about. */
  hits: Hit[];
  run: TestRun;
  baseline: Baseline;
  endpoints: Endpoints;
  expect: Expectations;
}

/** Something wrong that a trial shows. */
export interface Sign {
  kind: Kind;
  /** A bug is what a maintainer would fix. Advice is true, but may be intended. */
  level: "bug" | "advice";
  outcome: Outcome;
  /** The request that it is about. */
  record: TrafficRecord;
  /** Whether its cause is in the line that makes the call, whatever that asks for, as a missing timeout is. */
  isOfSite: boolean;
  /** Whether the traffic shows it, and not only the test's failing or not ending, which a neighbour could cause. */
  isInTraffic: boolean;
  /** "POST /orders is written twice when its answer is lost." */
  headline: string;
  details: string[];
  fix: string;
  finding?: Finding;
  /** What its replay will look like, where `run` cannot show it for what it is. */
  onReplay?: string;
}

/** A pure function of the evidence. */
export type Check = (evidence: Evidence) => Sign[];

/** "X does this when it meets that", or with several faults or another subject, "when A meets this and B that". */
export function sentence({ faults }: Trial<Aimed>, does: string, subject?: string): string {
  const [last] = faults.slice(-1);
  const named = ({ call }: Injection): string => subjectOf(call.endpoint.id, call.number);
  if (faults.length === 1 && (subject ?? last.call.endpoint.id) === last.call.endpoint.id) {
    return `${named(last)} ${does} when ${formOf(last.fault, last.sample).words}.`;
  }
  const meetings = faults.map((one) => `${named(one)} meets "${one.fault}"`);
  return `${subject ?? last.call.endpoint.id} ${does} when ${listed(...meetings)}.`;
}

/** What was run, to start a sentence. */
export function whatRan({ test }: TestRun): string {
  return test === null ? "The command" : "The test";
}

export function isSafeToRepeat({ effect, keys }: TrafficRecord): boolean {
  return effect !== "write" || keys.length > 0;
}
