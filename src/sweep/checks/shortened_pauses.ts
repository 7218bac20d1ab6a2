// A test often takes the app's pauses out, to be quick. No probe sees a sleep that is passed in, so its source is read.
import { dirname, join } from "node:path";
import { partsOfTestId } from "../../run/probes/protocol.ts";
import type { Kind } from "../kinds.ts";
import { fileOf } from "../sources.ts";
import type { Evidence, Sign } from "./check.ts";

const SLEEP = String.raw`\w*(?:sleep|delay|back_?off|pause)\w*`;
const SETTING = String
  .raw`\w*(?:sleep|back_?off|pause|(?:retry|base|min|max|initial)_?(?:delay|wait|interval|timeout))\w*`;
const STAND_IN = String
  .raw`(?:async\s*)?(?:\([\w\s,:]*\)|\w+)\s*=>|(?:vi|jest|mock|sinon)\.\w+\(|\w*Mock\(|no_?op|no_?sleep|lambda\b|func\(`;
const NEARLY_ZERO = String
  .raw`(?:[1-4]?\d(?:\.0\d*)?|(?:[1-4]?\d\s*\*\s*)?time\.(?:Nano|Micro|Milli)second)\s*(?:[,;)}]|$)`;

/** What a line does, and the findings that this may cause. */
const SHORTENINGS: readonly [RegExp, readonly Kind[]][] = [
  [new RegExp(String.raw`\b${SLEEP}["']?\s*(?::=|[:=])\s*(?:${STAND_IN})`, "i"), ["no-backoff", "ignored-retry-after"]],
  [
    new RegExp(String.raw`\b(?:spyOn|stub|mock|doMock|method|patch|object|setattr)\([^)]*${SLEEP}`, "i"),
    ["no-backoff", "ignored-retry-after"],
  ],
  [new RegExp(String.raw`\b${SETTING}["']?\s*[:=]\s*${NEARLY_ZERO}|\b(?:with|set)${SETTING}\(${NEARLY_ZERO}`, "i"), [
    "no-backoff",
  ]],
  [/\b(?:ZeroBackOff|wait_none)\b/, ["no-backoff"]],
];

/** A comment, or a sleep of the test's own that really waits. */
const HARMLESS = /^(#|\/\/)|setTimeout\(|time\.Sleep\(/;

/** Such a sign is only advice, since the app may pause well enough outside its tests. */
export function despiteShortenedPauses(sign: Sign, { sources }: Pick<Evidence, "sources">): Sign {
  const { testSite, test } = sign.record.origin ?? {};
  const patterns = SHORTENINGS.flatMap(([pattern, kinds]) => kinds.includes(sign.kind) ? pattern : []);
  const own = testSite ? fileOf(testSite) : test && partsOfTestId(test)[0];
  if (patterns.length === 0 || !own) return sign;
  for (const file of [own, join(dirname(own), "conftest.py")]) {
    const index = sources.linesFrom(`${file}:1`, Infinity)
      .findIndex((line) => !HARMLESS.test(line) && patterns.some((pattern) => pattern.test(line)));
    const doubt = `The tests seem to shorten the app's pauses, at ${file}:${index + 1}.`;
    if (index >= 0) return { ...sign, level: "advice", details: [...sign.details, doubt] };
  }
  return sign;
}
