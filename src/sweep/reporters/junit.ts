import { type TestCase, toJunit } from "../../base/junit.ts";
import { GENERATOR, type Report, type ReportedTrial } from "../report_schema.ts";
import { isInconclusive } from "../trials/result.ts";
import { trialLines } from "./terminal.ts";

export function junitReport({ trials, notTried }: Report): string {
  const untried = notTried.map((name) => ({ name, skipped: "not tried" }));
  return toJunit([{ name: GENERATOR, cases: [...trials.map(caseOf), ...untried] }]);
}

function caseOf(trial: ReportedTrial): TestCase {
  const { id: name, outcome, problem, accepted, headline, durationMs } = trial;
  const failure = problem ? { type: outcome, message: headline, details: trialLines(trial).join("\n") } : undefined;
  const skipped = accepted || isInconclusive(trial) ? `${accepted ? "accepted" : outcome}: ${headline}` : undefined;
  return { name, failure, skipped, seconds: durationMs / 1000 };
}
