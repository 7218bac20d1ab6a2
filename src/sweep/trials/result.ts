import type { TrafficRecord } from "../../engine/journal/record.ts";
import { Assertion } from "../checks/assertion.ts";
import { type Evidence, injectedStatus, type Outcome, recordsAfter } from "../checks/check.ts";
import type { Grade } from "../checks/grade.ts";
import { hasStoppedCalling } from "../checks/long_timeout.ts";
import type { Screenshots } from "../checks/pages.ts";
import { agentOf } from "../checks/sdk.ts";
import { sitesOf } from "../plan/callers.ts";
import type { Trial } from "../plan/trial.ts";
import { errorsAmong, linesOf } from "../runners/output.ts";
import { type Names, type Shown, shownOf } from "./shown.ts";
import type { SoloTest } from "./placement.ts";
import { timelineOf, type Timelines } from "./timeline.ts";

const PLAIN_CLIENT =
  /^(curl|wget|python|node|undici|deno|bun|go-http|java|okhttp|apache|axios|got|ruby|faraday|mozilla|grpc)/i;

const ABOUT_RETRIES = ["duplicate-write", "no-backoff", "ignored-retry-after", "too-many-attempts", "not-retried"];

type Words = Pick<Grade, "outcome" | "headline" | "details">;

/** All that is kept of a trial. It holds none of the run, so that a long sweep's memory stays flat. */
export interface TrialResult extends Trial, Words, Timelines {
  test: SoloTest;
  /** The worst first. That one gives the trial its outcome and its words. */
  signs: Shown[];
  /** What holds without them. */
  plain: Words;
  passed: boolean;
  /** Whether each call that met a fault was made again, and then got its answer. */
  wasRetried: boolean;
  gotThrough: boolean;
  /** Whether a fault's request got to the upstream, and whether the test then called something new. */
  reachedUpstream: boolean;
  tookAnotherWay: boolean;
  /** Whether it was ended long after its last call. */
  hasStoppedCalling: boolean;
  /** How long the client paused before its retry. */
  pauseMs?: number;
  /** The injected status, if the test's assertion met that very number. */
  statusSeen?: number;
  exitCode: number;
  durationMs: number;
  /** The test's own part of that. */
  testMs: number;
  /** How the test failed. */
  error?: string;
  /** The last lines of the command's output, if it shows something. */
  lastLines: string[];
  /** Lines about errors that it prints only under the fault. */
  errorLines: string[];
  /** Paths within the report's folder. */
  config: string;
  log: string;
  screenshots?: Screenshots;
  /** How many times that config is to run the test, if more than once. */
  repeat?: number;
}

export function resultFrom(
  evidence: Evidence,
  { signs, hits: _, hasStrayed: __, ...plain }: Grade,
  names: Names,
  hide: (text: string) => string,
): Omit<TrialResult, keyof Trial | "test" | "config" | "log"> {
  const { run, baseline, hits, trial } = evidence;
  const { exitCode, durationMs, error, passed } = run;
  const isQuiet = passed && signs.length === 0;
  const lastLines = isQuiet ? [] : linesOf(run.output).slice(-20);
  const hit = hits.at(-1);
  const later = hit ? recordsAfter(hit, run) : [];
  const retry = hit?.wasRetried ? later.find(({ callId }) => callId === hit.record.callId) : undefined;
  const status = hit && injectedStatus(hit);
  const mayBeTests = status !== undefined || run.uncaught.length > 0;
  const shown = signs.map((sign): Shown => {
    const sender = ABOUT_RETRIES.includes(sign.kind) && typeof sign.cause === "string" && senderOf(sign.record);
    const details = sender ? [...sign.details, sender] : sign.details;
    const isProvisional = mayBeTests && ["crash", "wrong-result", "lost-write"].includes(sign.kind);
    return { ...shownOf({ ...sign, details }, trial.faults.at(-1)!.call.endpoint, names), isProvisional };
  });
  return {
    ...{ exitCode, durationMs, lastLines, passed, plain, signs: shown },
    ...wordsOf(shown, plain),
    ...timelineOf(evidence, signs, hide),
    testMs: run.testMs,
    wasRetried: hits.length > 0 && hits.every(({ wasRetried }) => wasRetried),
    gotThrough: hits.length > 0 && hits.every(({ gotThrough }) => gotThrough),
    reachedUpstream: hit?.record.reachedUpstream ?? false,
    tookAnotherWay: later.some((record) => !baseline.calls(record)),
    hasStoppedCalling: hasStoppedCalling(evidence),
    pauseMs: retry && retry.start - hit!.record.start - hit!.record.durationMs,
    statusSeen: error?.isAssertion && new Assertion(error, names.sources).actual.trim() === `${status}`
      ? status
      : undefined,
    error: error && linesOf([error.type, error.message].filter(Boolean).join(": ")).slice(0, 3).join("\n"),
    // A test that is ended while it waits prints errors about that ending.
    errorLines: isQuiet || run.timedOut && signs[0]?.proof === "traffic"
      ? []
      : errorsAmong(baseline.newLinesIn(run), lastLines),
  };
}

export function withSigns<Result extends TrialResult>(result: Result, signs: Shown[]): Result {
  return { ...result, ...wordsOf(signs, result.plain), signs };
}

function wordsOf([first]: readonly Shown[], plain: Words): Words {
  const { outcome, headline, details } = first ?? plain;
  return { outcome, headline, details };
}

/** An SDK has a retry loop of its own, which is the one to mend. Without a probe, only its `User-Agent` shows it. */
function senderOf(record: TrafficRecord): string | undefined {
  const agent = sitesOf(record).length > 0 ? undefined : agentOf(record);
  const sender = record.origin?.sdk ?? (agent && !PLAIN_CLIENT.test(agent) && agent);
  return sender ? `The request came from ${sender}. If that is an SDK, look at its retry settings first.` : undefined;
}

/** Whether a trial shows neither that the test copes nor that it does not. */
export function isInconclusive({ outcome }: { outcome: Outcome }): boolean {
  return outcome === "flaky" || outcome === "not-reached";
}

export function asFlaky(result: TrialResult, headline = "What it showed did not come again."): TrialResult {
  const details = [`The first run showed this: ${result.headline}`];
  return withSigns({ ...result, plain: { outcome: "flaky", headline, details } }, []);
}

export function showsBug({ signs }: TrialResult): boolean {
  return signs.some(({ level }) => level === "bug");
}
