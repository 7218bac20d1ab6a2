export interface TestCase {
  name: string;
  failure?: { type: string; message: string; details?: string };
  /** Why it proves nothing. */
  skipped?: string;
  seconds?: number;
}

export interface TestSuite {
  name: string;
  cases: TestCase[];
}

export function toJunit(suites: readonly TestSuite[]): string {
  const totals = (cases: TestCase[]): string =>
    `tests="${cases.length}" failures="${cases.filter(({ failure }) => failure).length}" errors="0"`;
  return [
    `<?xml version="1.0" encoding="UTF-8"?>`,
    `<testsuites ${totals(suites.flatMap(({ cases }) => cases))}>`,
    ...suites.flatMap(({ name, cases }) => [
      `  <testsuite name="${escaped(name)}" ${totals(cases)} skipped="${
        cases.filter(({ skipped }) => skipped).length
      }">`,
      ...cases.map((one) => `    ${testCase(name, one)}`),
      `  </testsuite>`,
    ]),
    `</testsuites>\n`,
  ].join("\n");
}

function testCase(suite: string, { name, failure, skipped, seconds }: TestCase): string {
  const details = (failure?.details ?? "").split("\n").map(escaped).join("\n");
  const inner = failure
    ? `<failure type="${escaped(failure.type)}" message="${escaped(failure.message)}">${details}</failure>`
    : skipped
    ? `<skipped message="${escaped(skipped)}"/>`
    : "";
  const time = seconds === undefined ? "" : ` time="${seconds.toFixed(3)}"`;
  return `<testcase classname="${escaped(suite)}" name="${escaped(name)}"${time}>${inner}</testcase>`;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML 1.0 cannot hold control characters, not even as references. */
function escaped(text: string): string {
  return text.replace(/[&<>"]|[\p{Cc}\p{Cs}\ufffe\uffff]/gu, (character) => ENTITIES[character] ?? "\ufffd");
}
