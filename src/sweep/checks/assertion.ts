// What a failed assertion says of the value that the app gave.
import type { PlacedError } from "../../run/probes/report.ts";
import { MARKER } from "../../rules/calls/failures.ts";
import type { Sources } from "../sources.ts";

/** Words by which a value says that it is a failure, or less than the whole truth. */
const TROUBLE =
  /^(err|errors?|errored|exception|fail(ed|ure|ures|ing)?|unavailable|unreachable|timeout|timed|refused|reset|eof|aborted|broken|closed|denied|invalid|unable|cannot|could|sorry|unknown|un(verified|confirmed|checked|determined)|inconclusive|indeterminate|stale|partial|incomplete|truncated|degraded|fallback|cached|offline|down|unhealthy|retry|retrying|pending|queued|skipped|warnings?|econn\w+)$/;
const APOLOGY = /try again|went wrong|\boops\b|bad gateway/i;
const NOTHING = /^(null|none|nil|undefined|nan|false)$/;
const BAD_STATUS = /^(30[1-8]|40[0-9]|41[0-9]|42[0-9]|50[0-4])$/;

/** It was to throw, or to say no. */
const NOT_REFUSED =
  /DID NOT RAISE|\w not raised|Missing expected (exception|rejection)|promise resolved .*instead of reject|to be rejected.* but it was fulfilled|did not throw|\] to throw (?!.* but )|An error is expected but got nil|^assert not True|^assert True is False|^True is not false|Should be false/im;

/** It is about what was thrown. */
const ABOUT_THROWING = /\b(toThrow\w*|throws?|throwsAsync|thrown|rejects|be\W+rejected\w*|raises|assertRaises\w*)\b/;

/** Its subject is the test's mock, or the clock. */
const MOCKS_OWN =
  /\b(mock|stub|spy|spies|nock|sinon|httpserver|aresponses)|call_?(count|args)|\bcalled|toHaveBeen|request_history|last_?request|isDone|expectations? (was|were)|not all requests|respx|interceptor|all_played|play_count|elapsed|duration/i;
const MOCKS_RECORD =
  /(\b|_|[a-z](?=[A-Z]))(requests?|reqs?|calls|hits|attempts|received|captured|recorded|seen|handled)(\b|_|[A-Z])/i;

/** Go's assertions are only text. */
const GO_SIDES = [
  /expected: (?<expected>.*)\n\s*actual\s*: (?<actual>.*)/,
  /\bgot:? (?<actual>[^]*?)[,;]?\s+(?:but )?(?:want|wanted|expected|instead of):? (?<expected>[^]*)/i,
  /\b(?:want|wanted|expected):? (?<expected>[^]*?)[,;]?\s+(?:but )?(?:got|received|have):? (?<actual>[^]*)/i,
  /= (?<actual>[^]*?)[,;] (?:want|expected):? (?<expected>[^]*)/,
];

/** The expected value comes first in this line. */
const REVERSED = /(assert\s+|assertEqual\(\s*)\(?([[{"'\d]|expected|want)/;

export class Assertion {
  /** Where the two sides are unknown, this is all of its words. */
  readonly actual: string;
  readonly expected: string;
  readonly #error: PlacedError;
  readonly #line: string;

  constructor(error: PlacedError, sources: Pick<Sources, "lineAt">) {
    const isGo = error.type === "assertion";
    const source = error.testSite ? sources.lineAt(error.testSite) : "";
    // A line of Go that fails a test is not the one that says why, unless it is testify's.
    const line = this.#line = !isGo || /^(require|assert)\.\w+\(/.test(source) ? source : "";
    const message = error.message.replace(
      /^\s*(Error Trace|Test):.*$|^\s*Error:|assertion ?error|assertion failed/gim,
      "",
    );
    const told = error.actual === undefined ? undefined : error;
    const { actual = message, expected = "" } = told ?? (isGo ? goSides(message) : undefined) ?? {};
    [this.actual, this.expected] = told && REVERSED.test(line) ? [expected, actual] : [actual, expected];
    this.#error = error;
  }

  get isAboutMock(): boolean {
    const { message, frames, testSite, type } = this.#error;
    const subject = type === "assertion"
      ? message.split(/\bgot\b|\bwant\b/)[0]
      : this.#line.replace(/\w+(\.\w+)*\(/g, "(");
    return testSite === null || MOCKS_OWN.test(`${this.#line}\n${message.split("\n")[0]}`) ||
      MOCKS_RECORD.test(subject) ||
      frames.some((frame) => /ServeHTTP$/.test(frame.function ?? ""));
  }

  /** Whether the app said yes where it was to say no. */
  get isGranted(): boolean {
    const [actual, expected] = [this.actual, this.expected].map((side) => side.trim().toLowerCase());
    const isYes = /^2\d\d$/.test(actual) && /^4\d\d$/.test(expected) || actual === "true" && expected === "false";
    return (isYes || NOT_REFUSED.test(this.#error.message)) &&
      !wordsOf(this.#subject).some((word) => TROUBLE.test(word));
  }

  /** Whether the value is the start of the right one. */
  get isPartial(): boolean {
    const [actual, expected] = [this.actual, this.expected].map((side) => side.replace(/[\s,]+|[\s,\]})'"]+$/g, ""));
    return /\w/.test(actual) && !/^\d+$/.test(actual) && expected.length > actual.length && expected.startsWith(actual);
  }

  /** Whether the value is, or is marked with, an error, a failing status or exit code, or nothing. */
  get showsFailure(): boolean {
    const { message, causes } = this.#error;
    if (causes.length > 0 || `${message} ${this.actual}`.toLowerCase().includes(MARKER)) return true;
    if (/(Response|status\w*)\W{1,4}(50[0-4]|429)\b/i.test(message)) return true;
    // The app raised another error than the one that the test expects.
    if (ABOUT_THROWING.test(`${this.#line}\n${message.split("\n")[0]}`) && !NOT_REFUSED.test(message)) return true;
    if (APOLOGY.test(this.actual) && !APOLOGY.test(this.expected)) return true;
    const [actual, expected] = [wordsOf(this.actual), wordsOf(this.expected)];
    const isStatus = expected.some((word) => /^[234]\d\d$/.test(word)) || /status|\bcode/i.test(this.#line + message);
    const isExitCode = /^-?[1-9]\d{0,2}$/.test(this.actual.trim()) && /^0$/.test(this.expected.trim());
    const isMark = (word: string): boolean =>
      TROUBLE.test(word.replace(/ true$/, "")) || NOTHING.test(word) || isStatus && BAD_STATUS.test(word);
    const isNew = (word: string): boolean => count(actual, word) > count(expected, word);
    return isExitCode || actual.some((word) => isMark(word) && isNew(word)) ||
      wordsOf(this.#subject).some((word) => TROUBLE.test(word));
  }

  /** The names in its line, without what it passes to the app or expects of it. */
  get #subject(): string {
    if (/raises|throw|reject/i.test(this.#line)) return "";
    return this.#line.replace(/(["'`]).*?\1|\w+ ?=(?!=)|\w+:/g, "");
  }
}

/** A result and its nil error are often printed together. */
function goSides(message: string): { actual?: string; expected?: string } | undefined {
  const text = message.replace(/, (<nil>|nil\b)/g, "");
  return GO_SIDES.map((sides) => sides.exec(text)?.groups).find(Boolean);
}

/** Its words, and each flag that is set, or count that is not 0, as one more, such as `stale true`. */
function wordsOf(text: string): string[] {
  const words = text.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase().match(/[a-z]+|\d+/g) ?? [];
  return [...words, ...words.flatMap((word, i) => /^(true|[1-9]\d*)$/.test(words[i + 1] ?? "") ? `${word} true` : [])];
}

function count(words: readonly string[], word: string): number {
  return words.filter((other) => other === word).length;
}
