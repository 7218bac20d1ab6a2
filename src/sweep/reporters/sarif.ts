// SARIF 2.1.0, by which a code host marks each bug's line in a pull request.
import { posix } from "node:path";
import { VERSION } from "../../base/version.ts";
import { entryInMarkdown, entryOf, EXPLANATIONS } from "../explanations.ts";
import type { Kind } from "../kinds.ts";
import { type Bug, GENERATOR, type Report } from "../report_schema.ts";
import { fileOf, lineOf } from "../sources.ts";
import { kindsIn } from "./matrix.ts";

/** GitHub refuses a whole file for one result with no location. */
const NO_SITE = "unknown-line:1";

export function sarifReport(report: Report): string {
  const { bugs, advice, accepted, folder } = report;
  const results = [
    ...bugs.map((bug) => resultOf(bug, "error", folder)),
    ...advice.map((bug) => resultOf(bug, "note", folder)),
    ...accepted.map((bug) => ({ ...resultOf(bug, "note", folder), suppressions: [{ kind: "external" }] })),
  ];
  const rules = kindsIn(report).map(ruleOf);
  const run = { tool: { driver: { name: GENERATOR, version: VERSION, rules } }, results };
  return `${JSON.stringify({ version: "2.1.0", runs: [run] }, null, 2)}\n`;
}

/** A code host shows `help` beside each result. A `helpUri` would have to be a page on the web. */
function ruleOf(id: Kind): object {
  const text = entryOf(id).map((paragraph) => paragraph.join(": ")).join("\n");
  return {
    id,
    shortDescription: { text: id },
    fullDescription: { text: EXPLANATIONS[id].effect },
    help: { text, markdown: entryInMarkdown(id) },
  };
}

function resultOf({ id, kind, headline, effect, details, fix, site }: Bug, level: string, folder: string): object {
  // A brace or a bracket in a message would be taken for a placeholder or a link.
  const text = [headline, effect, ...details, `Fix: ${fix}`].join(" ")
    .replace(/[{}]/g, "$&$&").replace(/[\\[\]]/g, "\\$&");
  return {
    ruleId: kind,
    level,
    message: { text },
    locations: [{ physicalLocation: locationOf(site ?? NO_SITE, folder) }],
    partialFingerprints: { "chaosEdgeId/v1": id },
  };
}

/** Code hosts take a path to start at the top of the repository. */
function locationOf(site: string, folder: string): object {
  const path = posix.join(folder, fileOf(site));
  const uri = path.split("/").map((part) => encodeURIComponent(part.toWellFormed())).join("/");
  return { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region: { startLine: lineOf(site) } };
}
