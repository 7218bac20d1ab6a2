import type { Finding } from "../../base/api.ts";
import { statusMeant } from "../../base/shared/grpc_status.ts";
import { listed } from "../../base/words.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { VerdictRules } from "../../rules/rule_set/verdict_rules.ts";
import type { TestRun } from "../observation.ts";
import type { Endpoints } from "../plan/endpoints.ts";
import { type Aimed, type Injection, subjectOf, type Trial } from "../plan/trial.ts";
import type { Sources } from "../sources.ts";
import type { Baseline } from "./baseline.ts";
import type { Kind } from "../kinds.ts";

export const OUTCOMES = [
  "not-reached",
  "flaky",
  "hung",
  "broken",
  "finding",
  "failed",
  "unnoticed",
  "survived",
] as const;

export type Outcome = typeof OUTCOMES[number];

/** A fault that fired, and the first request that met it. */
export interface Hit extends Aimed {
  record: TrafficRecord;
  /** Whether its call was made more often than the test makes it anyway. */
  wasRetried: boolean;
  /** Whether a later attempt then got the upstream's answer. */
  gotThrough: boolean;
}

/** A trial's run, and what to compare it with. At least one of its faults fired. */
export interface Evidence {
  trial: Trial<Aimed>;
  /** Of the faults that the trial is about. */
  hits: Hit[];
  run: TestRun;
  baseline: Baseline;
  endpoints: Endpoints;
  rules: Pick<VerdictRules, "expect" | "ignores">;
  sources: Pick<Sources, "lineAt" | "linesFrom" | "linesOfFile" | "isInFileOf">;
}

/** Something wrong that a trial shows. */
export interface Sign {
  kind: Kind;
  /** A bug is what a maintainer would fix. Advice is true, but may be intended. */
  level: "bug" | "advice";
  outcome: Outcome;
  /** The request that it is about. */
  record: TrafficRecord;
  /**
   * Where its cause lies, and so what makes two signs one bug: in the line that makes the call, whatever that asks for, as a
   * missing timeout does; in the caller of one endpoint; in that caller, however many others share its line; in another line;
   * in an SDK; or in how a whole service is called.
   */
  cause: "site" | "caller" | "screen" | { site: string } | { sdk: string } | { whole: string };
  /** The line at which it shows, if that is not its cause. */
  errorSite?: string;
  /** What shows it. A neighbour could cause a test's error, and still more easily its mere failing or not ending. */
  proof: "traffic" | "error" | "ending";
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
  const named = ({ call }: Injection): string => subjectOf(call.endpoint.id, call.end ? 1 : call.number);
  if (faults.length === 1 && (subject ?? last.call.endpoint.id) === last.call.endpoint.id) {
    return `${named(last)} ${does} when ${last.form.words}.`;
  }
  const meetings = faults.map((one) => `${named(one)} meets "${one.fault.name}"`);
  return `${subject ?? last.call.endpoint.id} ${does} when ${listed(...meetings)}.`;
}

/** What was run, to start a sentence. */
export function whatRan({ test }: TestRun): string {
  return test === null ? "The command" : "The test";
}

export function isSafeToRepeat({ effect, keys }: TrafficRecord): boolean {
  return effect !== "write" || keys.length > 0;
}

/** The status of the error that a fault answered with, if it did. */
export function injectedStatus({ record }: Hit): number | undefined {
  const status = statusMeant(record);
  return record.outcome === "injected" && status! >= 400 ? status! : undefined;
}

/** The requests that began after a fault's first. */
export function recordsAfter({ record }: Hit, { records }: TestRun): TrafficRecord[] {
  return records.slice(records.indexOf(record) + 1);
}

/** Whether two requests come from one step of a test, and so from one call to the app. */
export function isSameStep(a: TrafficRecord, b: TrafficRecord): boolean {
  return a.origin?.testSite === b.origin?.testSite && a.origin?.test != null;
}
