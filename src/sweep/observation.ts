// What a run showed, as plain data. Everything that a sweep plans or judges, it takes from these.
import type { Finding } from "../base/api.ts";
import type { Gap } from "../engine/transports/dead_end.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";
import type { PlacedError, ProbeReport, TestResult } from "../run/probes/report.ts";

/** One run of the command. */
export interface Observation extends Omit<ProbeReport, "logs"> {
  exitCode: number;
  /** Whether it had to be ended. */
  timedOut: boolean;
  /** If it was ended for doing nothing: what it was waiting for, as a sentence. */
  stalled?: string;
  /** In ms since the epoch. */
  startedAt: number;
  durationMs: number;
  /** With what its runner kept out of it, and its credentials redacted. */
  output: string;
  /** The default rules' traffic, without preflights, in order of arrival. */
  records: TrafficRecord[];
  findings: Finding[];
  /** What the command did that a sweep cannot see past. */
  laneRequests: number;
  changedRules: boolean;
  recordsLeftOut: number;
  /** Its requests that a recording had no answer to. In a trial, only those that do not also come with no fault. */
  gaps?: Gap[];
  /** Whether a recording stood for a host beyond this machine. */
  isReplayed?: boolean;
  /** What `--check` said after it, if it held before. */
  check?: { holds: boolean; output: string };
}

/** A test's id, or `null` for the whole command, where no test runner tells its tests apart. */
export type TestId = string | null;

/** One test's part in a run, without its fixtures' calls. */
export interface TestRun extends
  Pick<
    Observation,
    | "exitCode"
    | "timedOut"
    | "startedAt"
    | "durationMs"
    | "output"
    | "records"
    | "findings"
    | "uncaught"
    | "testThrewAt"
    | "timers"
    | "pages"
    | "check"
    | "gaps"
  > {
  test: TestId;
  /** The test's own, which may have passed in a process that then failed. None if it did not start. */
  result?: TestResult["result"];
  passed: boolean;
  /** Its own part of the run's time. */
  testMs: number;
  error?: PlacedError;
  /** Whether a mock inside the process gave one of its calls an error in place of an answer. */
  wasRefusedByMock?: boolean;
}

export function testOf({ origin }: TrafficRecord): TestId {
  return origin?.test ?? null;
}

export function resultOf({ tests }: Pick<Observation, "tests">, test: TestId): TestResult | undefined {
  return tests.find(({ id }) => id === test);
}

/** `cleanExitCode` is what the command gives when this test passes, which another's failure may keep from being 0. */
export function focus(run: Observation, test: TestId, cleanExitCode = 0): TestRun {
  const { exitCode, timedOut, startedAt, durationMs, output, uncaught, timers, check } = run;
  const exitedWell = exitCode === 0 || exitCode === cleanExitCode;
  const whole = {
    test,
    testMs: resultOf(run, test)?.durationMs ?? durationMs,
    exitCode,
    timedOut,
    startedAt,
    durationMs,
    output,
    uncaught,
    testThrewAt: run.testThrewAt,
    timers,
    check,
    wasRefusedByMock: run.unswept.some((one) => one.isRefusal && (test === null || one.test === test)),
    gaps: run.gaps,
    pages: run.pages?.filter((page) => page.test === test),
  };
  if (test === null) return { ...whole, records: run.records, findings: run.findings, passed: exitedWell && !timedOut };
  const records = run.records.filter((record) => testOf(record) === test);
  const ids = new Set(records.map(({ id }) => id));
  const { result, error } = resultOf(run, test) ?? {};
  return {
    ...whole,
    records,
    findings: run.findings.filter(({ entries }) => ids.has(entries[0])),
    // A command that outstays its test is ended, and that says nothing of the test.
    timedOut: timedOut && (result ?? "unfinished") === "unfinished",
    result,
    passed: result === "passed" && (exitedWell || timedOut),
    error,
  };
}

export function firstRecordOf({ entries }: Finding, { records }: Pick<TestRun, "records">): TrafficRecord | undefined {
  return records.find(({ id }) => id === entries[0]);
}
