import vm from "node:vm";
import packages from "../../base/packages.cts";
import { ProxyError } from "../../net/http/failures.ts";

/** Whether a path segment fits a route's regular expression. Throws a `ProxyError` where that would take too long. */
export type Constraint = (segment: string) => boolean;

const MAX_SEGMENT = 8192;
const BACKTRACKING_MS = 100;

/** The two syntaxes both accept these, and read them differently. */
const READ_OTHERWISE = /\\[AzQEaC0-9]|\\x\{|\[\^?\]/;

/**
 * Matches by RE2, as the Go original does, whose time is linear in the segment. What only JavaScript can read, such as a
 * look-ahead, runs under a time limit. Throws if JavaScript cannot read it either.
 */
export function compileConstraint(source: string): Constraint {
  const native = new RegExp(`^(?:${source})$`, /\\p\{/i.test(source) ? "iu" : "i");
  let test: Constraint | undefined;
  return (segment) => {
    if (segment.length > MAX_SEGMENT) {
      throw new ProxyError(
        "bad-target",
        `a route's regular expression takes a segment of ${MAX_SEGMENT} characters at most`,
      );
    }
    return (test ??= linear(source) ?? timeLimited(native))(segment);
  };
}

function linear(source: string): Constraint | undefined {
  if (READ_OTHERWISE.test(source)) return undefined;
  const { RE2JS } = packages.re2();
  try {
    const pattern = RE2JS.compile(source, RE2JS.CASE_INSENSITIVE);
    return (segment) => pattern.matches(segment);
  } catch {
    return undefined;
  }
}

let sandbox: { context: vm.Context; script: vm.Script } | undefined;

function timeLimited(pattern: RegExp): Constraint {
  const { context, script } = sandbox ??= {
    context: vm.createContext(),
    script: new vm.Script("pattern.test(segment)"),
  };
  return (segment) => {
    try {
      return script.runInContext(Object.assign(context, { pattern, segment }), { timeout: BACKTRACKING_MS });
    } catch {
      throw new ProxyError(
        "bad-target",
        `the route's expression ${pattern.source} took over ${BACKTRACKING_MS} ms on this path; write it in RE2's syntax`,
      );
    }
  };
}
