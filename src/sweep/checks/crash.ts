import type { PlacedError } from "../../run/probes/report.ts";
import { type Check, type Evidence, injectedStatus, sentence, type Sign } from "./check.ts";

/** Errors that come of a mistake in code, and not of what happened to it. */
export const MISTAKE =
  /^(TypeError|ReferenceError|RangeError|AttributeError|KeyError|IndexError|NameError|UnboundLocalError|ZeroDivisionError|RecursionError|StopIteration|panic)$/;
const BAD_CONVERSION = /^(invalid literal for|could not convert|not enough values|too many values|sleep length must)/;

/** `fetch` has only TypeError to tell of the network. */
const NETWORK =
  /^(fetch failed|terminated|failed to fetch|load failed|network ?error|error (sending|reading)|the socket|unable to connect)/i;

/** How the usual JSON parsers refuse a text. */
const NOT_JSON =
  /JSONDecodeError|SyntaxError.*(JSON|Unexpected token)|json\.SyntaxError|invalid json response body|JSON::ParserError|JsonParseException/i;

/** The last words of a program that no probe has told of. */
const IN_OUTPUT =
  /^(?:error: Uncaught (?:\(in promise\) )?|.*Exception in thread "[^"]*" )?(?:[\w.]+\.)?(\w+Error|panic|NullPointerException|JSON::ParserError|JsonParseException): ?(.*)|\((NoMethodError)\)$/;

const UNCAUGHT = /unhandled (promise )?(rejection|error)|uncaught/i;

type Words = Pick<Sign, "details" | "fix"> & { does: string; site?: string };

/** An error that is not about the fault, one that nothing caught, or a process that died. */
export const crash: Check = (evidence) => {
  const { trial, hits, run, baseline } = evidence;
  const words = baseline.passes && !run.timedOut && (thrown(evidence) ?? uncaught(evidence) ?? died(evidence));
  if (!words) return [];
  const { does, site, details, fix } = words;
  const { record, call } = hits.at(-1)!;
  return [{
    kind: "crash",
    level: "bug",
    outcome: "failed",
    record,
    cause: site ? { site } : "site",
    proof: "error",
    headline: sentence(trial, does, call.endpoint.id),
    details,
    fix,
  }];
};

function thrown(evidence: Evidence): Words | undefined {
  const { trial, run, hits } = evidence;
  const errors = [...run.error ? [run.error] : [], ...run.uncaught];
  const error = (errors.length > 0 || run.passed || run.test !== null ? errors : printedErrors(evidence))
    .find((one) => isMistake(one, evidence) || isErrorPageParsed(one, evidence));
  if (!error) return undefined;
  const [site] = error.sites;
  const isAnswered = hits.some(({ record }) => record.outcome === "injected");
  const isParsed = NOT_JSON.test(`${error.type}: ${error.message}`);
  return {
    site,
    does: isParsed ? "has an error page parsed as JSON" : `ends in ${error.type === "panic" ? "a panic" : error.type}`,
    details: [`The error${site ? `, at ${site},` : ""} says nothing of what went wrong with the call.`],
    fix: trial.faults.at(-1)!.form.crashFix ??
      (isAnswered
        ? "Check the answer's status, and that it has what you expect, before you use it. Report what the API said."
        : "Handle the failed call before its result is used, and pass its own error on."),
  };
}

/** One that a line throws on purpose is the app's way to report the failure. One in the test's own code follows from that. */
function isMistake(error: PlacedError, { sources }: Evidence): boolean {
  const { type, message, frames: [frame], sites, testSite } = error;
  if (sites.length === 0 && testSite !== null) return false;
  if (type === "panic") return true;
  const isKind = type === "ValueError"
    ? BAD_CONVERSION.test(message)
    : MISTAKE.test(type) || /^No(Method|ne)|^NullPointer/.test(type);
  return isKind && !NETWORK.test(message) &&
    !(frame && /\b(raise|throw|reject\()/.test(sources.lineAt(`${frame.file}:${frame.line}`)));
}

/** A body that was cut does not parse either, and there the parser's error is about the fault. */
function isErrorPageParsed({ type, message, sites, testSite }: PlacedError, { hits, sources }: Evidence): boolean {
  const isTestsOwn = sites.length === 0 && testSite !== null && /json|parse/i.test(sources.lineAt(testSite));
  // An error of the app's own that quotes the parser's is its report of the failure.
  const said = /Error$/.test(type) && !/^(Syntax|Fetch|JSON)/.test(type) ? type : `${type}: ${message}`;
  return hits.some(injectedStatus) && NOT_JSON.test(said) && !isTestsOwn;
}

function printedErrors({ run, baseline }: Evidence): PlacedError[] {
  const [, type, message = "", rubys] =
    baseline.newLinesIn(run).map((line) => IN_OUTPUT.exec(line)).findLast(Boolean) ?? [];
  const rest = { frames: [], causes: [], isAssertion: false, sites: [], testSite: null };
  return type ?? rubys ? [{ ...rest, type: type ?? rubys, message }] : [];
}

/** To a script with no test runner, an error that ends it is the way to fail. */
function uncaught({ run, baseline }: Evidence): Words | undefined {
  if (run.test === null || baseline.hasUncaught) return undefined;
  const error = run.uncaught.find(({ isAssertion }) => !isAssertion);
  const isPrinted = run.result === "passed" && !run.passed &&
    baseline.newLinesIn(run).some((line) => UNCAUGHT.test(line));
  if (!error && !isPrinted) return undefined;
  const what = error ? `${error.type}: ${error.message.split("\n")[0].slice(0, 200)}` : "an error";
  return {
    does: "leaves an error that nothing catches",
    details: [`Outside a test runner, this ends the process or its thread: ${what}`],
    fix: "Await the call, or give its promise, stream or thread a handler for errors.",
  };
}

function died({ run: { result, exitCode } }: Evidence): Words | undefined {
  if (result !== "unfinished") return undefined;
  return {
    does: "ends the whole process",
    details: [`The process exited with ${exitCode} in the middle of the test.`],
    fix: "Return or throw the error, and leave it to the caller whether to exit.",
  };
}
