import { finding, type Verdict } from "../api.ts";

/** A verdict as JUnit XML: a test case for each kind of finding, and a skipped one for each warning. */
export function toJunit({ findings, warnings }: Verdict, lane: string): string {
  const suite = lane ? `chaos-edge.${lane}` : "chaos-edge";
  const testCase = (name: string, inner: string): string =>
    `    <testcase classname="${escaped(suite)}" name="${escaped(name)}">${inner}</testcase>`;
  const kinds = finding.shape.kind.options;
  const checks = kinds.map((kind) => {
    const found = findings.filter((one) => one.kind === kind);
    if (found.length === 0) return testCase(kind, "");
    const lines = found.map(({ message, entries }) => escaped(`${message} (journal entries ${entries.join(", ")})`));
    return testCase(
      kind,
      `<failure type="${kind}" message="${escaped(found[0].message)}">${lines.join("\n")}</failure>`,
    );
  });
  const failures = new Set(findings.map(({ kind }) => kind)).size;
  const totals = `tests="${kinds.length + warnings.length}" failures="${failures}" errors="0"`;
  return [
    `<?xml version="1.0" encoding="UTF-8"?>`,
    `<testsuites ${totals}>`,
    `  <testsuite name="${escaped(suite)}" ${totals} skipped="${warnings.length}">`,
    ...checks,
    ...warnings.map((warning) => testCase(warning, `<skipped message="${escaped(warning)}"/>`)),
    `  </testsuite>`,
    `</testsuites>\n`,
  ].join("\n");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML 1.0 cannot hold control characters, not even as references. */
function escaped(text: string): string {
  return text.replace(/[&<>"]|[\p{Cc}\p{Cs}\ufffe\uffff]/gu, (character) => ENTITIES[character] ?? "\ufffd");
}
