import { inspect, stripVTControlCharacters } from "node:util";
import type { TestError } from "../../protocol.ts";
import { framesOf } from "../frames.ts";

const MAX_CAUSES = 8;
const MAX_MESSAGE = 8192;

/** An error, or a runner's copy of one. `instanceof` fails for both a copy and a sandbox's own. */
interface ErrorLike {
  name?: unknown;
  message: string;
  code?: unknown;
  cause?: unknown;
  errors?: unknown;
  actual?: unknown;
  expected?: unknown;
  matcherResult?: Pick<ErrorLike, "actual" | "expected">;
}

const isErrorLike = (value: unknown): value is ErrorLike => typeof (value as ErrorLike | null)?.message === "string";

function typeOf(error: ErrorLike): string {
  if (typeof error.name === "string" && error.name !== "Error") return error.name;
  // A subclass that sets no name of its own.
  const name = error.constructor?.name;
  return name && name !== "Object" ? name : "Error";
}

function summarize(error: unknown): TestError["causes"][number] {
  const [type, message] = isErrorLike(error)
    ? [typeOf(error), error.message]
    : [typeof error, typeof error === "string" ? error : inspect(error)];
  return { type, message: stripVTControlCharacters(message).slice(0, MAX_MESSAGE), frames: framesOf(error) };
}

function causesOf(error: unknown): unknown[] {
  const chain = new Set([error]);
  for (const link of chain) {
    if (!isErrorLike(link) || chain.size > MAX_CAUSES) continue;
    // `assert.ifError` and `assert.doesNotReject` keep the error that they met in `actual`.
    const others = [link.actual, ...Array.isArray(link.errors) ? link.errors : []].filter(isErrorLike);
    if (link.cause != null) chain.add(link.cause);
    for (const other of others) if ("stack" in other) chain.add(other);
  }
  return [...chain].slice(1, MAX_CAUSES + 1);
}

function isAssertion(error: unknown): boolean {
  if (!isErrorLike(error)) return false;
  // Bun's and supertest's are plain errors.
  return /Assertion|ExpectError/.test(typeOf(error)) || error.code === "ERR_ASSERTION" || "matcherResult" in error ||
    /^expect\(/m.test(stripVTControlCharacters(error.message)) ||
    framesOf(error).some((frame) => frame.function?.startsWith("Test._assert"));
}

/** vitest has turned the two sides into text already. */
function sidesOf(error: ErrorLike): Pick<TestError, "actual" | "expected"> {
  const sides = error.matcherResult ?? error;
  if (sides.actual === undefined && sides.expected === undefined) return {};
  const shown = (side: unknown): string =>
    (typeof side === "string" ? side : inspect(side, { depth: 6, breakLength: Infinity })).slice(0, MAX_MESSAGE);
  return { actual: shown(sides.actual), expected: shown(sides.expected) };
}

export function describeError(error: unknown): TestError {
  try {
    const described = { ...summarize(error), isAssertion: isAssertion(error), causes: causesOf(error).map(summarize) };
    return described.isAssertion ? { ...described, ...sidesOf(error as ErrorLike) } : described;
  } catch {
    // Anything can be thrown, even an object whose getters throw.
    return { type: typeof error, message: "", frames: [], isAssertion: false, causes: [] };
  }
}
