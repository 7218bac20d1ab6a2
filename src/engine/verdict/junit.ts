import type { Finding, Verdict } from "../../base/api.ts";
import type { TestCase, TestSuite } from "../../base/junit.ts";

/** Other kinds are checked only where a config expects something, so they have no case until they are found. */
export const ALWAYS_CHECKED: Finding["kind"][] = ["duplicate-write", "ignored-retry-after", "no-backoff"];

/** A verdict as a test suite: a case for each kind of finding, and one for each warning, which fails only if `strict`. */
export function suiteOf({ findings, warnings }: Omit<Verdict, "ok">, lane: string, strict = false): TestSuite {
  const kinds = new Set([...ALWAYS_CHECKED, ...findings.map(({ kind }) => kind)]);
  const checks = [...kinds].map((name): TestCase => {
    const found = findings.filter(({ kind }) => kind === name);
    if (found.length === 0) return { name };
    const lines = found.map((one) => `${counted(one)} (journal entries ${one.entries.join(", ") || "to come"})`);
    return {
      name,
      failure: {
        type: name,
        message: found[0].message + placeOf(found[0]),
        details: [...lines, ...new Set(found.map(({ fix }) => fix))].join("\n"),
      },
    };
  });
  const warned = warnings.map((name) =>
    strict ? { name, failure: { type: "warning", message: name } } : { name, skipped: name }
  );
  return { name: lane ? `chaos-edge.${lane}` : "chaos-edge", cases: [...checks, ...warned] };
}

/** A finding's message, with how often it happened, and where. */
export function counted(finding: Finding): string {
  const { message, count } = finding;
  return `${message}${count > 1 ? ` (${count} times)` : ""}${placeOf(finding)}`;
}

function placeOf({ site, test }: Finding): string {
  return `${site ? `, at ${site}` : ""}${test ? `, in ${test}` : ""}`;
}
