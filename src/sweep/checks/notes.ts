// Hints of a bug in a trial that shows none. None is proof, so each becomes a note and fails nothing.
import { type Evidence, type Hit, isSafeToRepeat } from "./check.ts";

/** How the usual JSON parsers refuse a page of HTML. */
const PARSED_HTML = new RegExp([
  "Unexpected token '?<", // V8
  "Unrecognized token '<'", // Bun
  "JSONDecodeError: ", // Python
  "invalid character '<'", // Go
  String.raw`Unexpected character \('<'`, // Jackson
  "JSON::ParserError", // Ruby
].join("|"));

export function noteOn({ trial: { id }, hits, run, baseline }: Evidence): string | undefined {
  const mayBeDoubled = ({ wasRetried, record, call }: Hit): boolean =>
    !wasRetried && record.reachedUpstream && !isSafeToRepeat(record) && baseline.extraWrite(call.endpoint, run);
  if (hits.some(mayBeDoubled)) {
    return `Under ${id}, the upstream took one write more than with no fault, and it had no idempotency key. If that was ` +
      "a retry with a new timestamp or id in it, it is a double write; name that field in verdict.ignoreFields to find out.";
  }
  const refusal = hits.some(({ fault }) => fault === "outage") &&
    baseline.newLinesIn(run).find((line) => PARSED_HTML.test(line));
  if (!refusal) return undefined;
  return `Under ${id}, the gateway's HTML page seems to have been parsed as JSON: "${refusal.slice(0, 160)}". ` +
    "Check a response's status before its body, so that callers get the real error.";
}
