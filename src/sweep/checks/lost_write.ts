import { sitesOf } from "../plan/callers.ts";
import { type Check, type Evidence, sentence, whatRan } from "./check.ts";
import { ignoresCallbackError, keepsError } from "./handlers.ts";
import { wasSpokenOf } from "./spoken.ts";
import { isTelemetry } from "./writes.ts";

/** A test that expects an error passes on ours too, and the app has then said so. */
const EXPECTS_ERROR =
  /error|(\b|_)err(\b|_)|fail|invalid|reject|throw|raise|time_?out|abort|missing|(\b|_)bad(\b|_)|malformed|denied|refus|unauth/i;

/** A write that is made with no fault never arrived, and the test passed. */
export const lostWrite: Check = (evidence) => {
  const { trial, run, baseline, endpoints, sources } = evidence;
  if (!run.passed || expectsError(evidence)) return [];
  // Another write may have taken its place, as one to a queue does. A log line is no such thing.
  if (!baseline.writes.extraIn(run.records).every(isTelemetry)) return [];
  const missing = baseline.writes.missingIn(run.records);
  const record = missing.find((one) => !isTelemetry(one)) ?? missing.at(0);
  if (!record) return [];
  const isHandedBack = keepsError(sitesOf(record), sources) || ignoresCallbackError(record.origin, sources);
  const said = wasSpokenOf(evidence)
    ? "only a line of output"
    : isHandedBack && "an error that the test does not look at";
  const does = said ? `is dropped with ${said}` : "is dropped in silence";
  return [{
    kind: "lost-write",
    level: said || isTelemetry(record) ? "advice" : "bug",
    outcome: "unnoticed",
    record,
    cause: "caller",
    proof: "traffic",
    headline: sentence(trial, does, endpoints.of(record)!.id),
    details: [
      `The write never reached the upstream, no other took its place, and yet ${whatRan(run).toLowerCase()} passed.`,
    ],
    fix: "Report the failure or keep the write for later, and have a test check that it arrived.",
    onReplay: 'It will say "passed", which is the problem. To check a fix, sweep again.',
  }];
};

function expectsError({ run: { test }, baseline }: Evidence): boolean {
  return test !== null && (baseline.meetsRefusal || EXPECTS_ERROR.test(test.replace(/^.*?(::| > )/, "")));
}
