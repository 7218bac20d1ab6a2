// Signs of a bug in a trial that is no problem. None is proof, so each becomes a note and fails nothing.
import type { Grade } from "./grade.ts";
import type { SweepResult } from "./result.ts";
import type { Trial } from "./trial.ts";

/** How the usual JSON parsers refuse a page of HTML. */
const PARSED_HTML = new RegExp([
  "Unexpected token '?<", // V8
  "Unrecognized token '<'", // Bun
  "JSONDecodeError: ", // Python
  "invalid character '<'", // Go
  String.raw`Unexpected character \('<'`, // Jackson
  "JSON::ParserError", // Ruby
].join("|"));

/** `newLines` are those that the command prints only under the trial's faults. */
export function doubtOf({ id }: Trial, { hits }: Grade, newLines: readonly string[]): string | undefined {
  if (hits.some(({ mayBeDoubled }) => mayBeDoubled)) {
    return `Under ${id}, the upstream took one write more than with no fault, and it had no idempotency key. If that was ` +
      "a retry with a new timestamp or id in it, it is a double write; name that field in verdict.ignoreFields to find out.";
  }
  const refusal = hits.some(({ fault }) => fault === "outage") && newLines.find((line) => PARSED_HTML.test(line));
  if (!refusal) return undefined;
  return `Under ${id}, the gateway's HTML page seems to have been parsed as JSON: "${refusal.slice(0, 160)}". ` +
    "Check a response's status before its body, so that callers get the real error.";
}

/**
 * If the command passes with an endpoint's first call failed for good, and not with all of them failed, then its tests
 * check a later call, and the first one's trials show little.
 */
export function laterCallDoubts({ endpoints, trials }: SweepResult, callsTried: number): string[] {
  return endpoints.filter((endpoint) => {
    const own = trials.filter(({ faults }) => faults.length === 1 && faults[0].endpoint === endpoint);
    const failed = own.filter(({ outcome }) => outcome === "failed").map(({ faults }) => faults[0].fault);
    return endpoint.calls.size > callsTried && failed.join() === "outage" &&
      own.some(({ outcome }) => outcome === "survived") && !own.some(({ wasRetried }) => wasRetried);
  }).map(({ id, calls }) =>
    `${id} is not retried, yet only its outage failed a test. So the tests check a later one of its ${calls.size} ` +
    "calls than met the other faults; --calls tries more of them."
  );
}
