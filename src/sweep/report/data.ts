// The reports that programs read.
import { type TestCase, toJunit } from "../../base/junit.ts";
import { VERSION } from "../../base/version.ts";
import { isInconclusive, type TrialResult } from "../result.ts";
import type { Report } from "./matrix.ts";
import { problemLines } from "./terminal.ts";

/** Every report holds this near its start, by which a later sweep knows that it may replace the file. */
export const GENERATOR = "chaos-edge sweep";

export function jsonReport({ endpoints, trials, notTried, notes }: Report): string {
  const report = {
    generator: `${GENERATOR} ${VERSION}`,
    endpoints: endpoints.map(({ id, sample: { service }, method, route, operation, write }) => ({
      id,
      service: service ?? undefined,
      method,
      route,
      operation,
      write,
    })),
    trials: trials.map((
      { id, faults, outcome, problem, accepted, findings, headline, fix, exitCode, config, log },
    ) => ({
      id,
      faults: faults.map(({ endpoint, fault, call }) => ({ endpoint: endpoint.id, fault, ...call > 1 && { call } })),
      ...{ outcome, problem, accepted, findings, headline, fix, exitCode, config, log },
    })),
    notTried: notTried.map(({ id }) => id),
    notes,
  };
  return `${JSON.stringify(report, null, 2)}\n`;
}

export function junitReport(report: Report): string {
  const caseOf = (trial: TrialResult): TestCase => {
    const { id: name, outcome, problem, accepted, headline, durationMs } = trial;
    const failure = problem
      ? { type: outcome, message: headline, details: problemLines(trial, report).join("\n") }
      : undefined;
    const provesNothing = accepted || isInconclusive(trial);
    const skipped = provesNothing ? `${accepted ? "accepted" : outcome}: ${headline}` : undefined;
    return { name, failure, skipped, seconds: durationMs / 1000 };
  };
  const untried = report.notTried.map(({ id }) => ({ name: id, skipped: "not tried" }));
  return toJunit([{ name: GENERATOR, cases: [...report.trials.map(caseOf), ...untried] }]);
}
