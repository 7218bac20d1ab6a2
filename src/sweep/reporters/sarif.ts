// SARIF 2.1.0, by which a code host marks each bug's line in a pull request.
import { VERSION } from "../../base/version.ts";
import { type Bug, GENERATOR, type Report } from "../report_schema.ts";
import { fileOf } from "../sources.ts";

export function sarifReport({ bugs, advice, accepted }: Report): string {
  const results = [
    ...bugs.map((bug) => resultOf(bug, "error")),
    ...advice.map((bug) => resultOf(bug, "note")),
    ...accepted.map((bug) => ({ ...resultOf(bug, "note"), suppressions: [{ kind: "external" }] })),
  ];
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
  const run = { tool: { driver: { name: GENERATOR, version: VERSION, rules } }, results };
  return `${JSON.stringify({ version: "2.1.0", runs: [run] }, null, 2)}\n`;
}

function resultOf(
  { id, kind, headline, details, fix, site }: Bug,
  level: string,
): { ruleId: string } & Record<string, unknown> {
  // A brace or a bracket in a message would be taken for a placeholder or a link.
  const text = [headline, ...details, `Fix: ${fix}`].join(" ").replace(/[{}]/g, "$&$&").replace(/[\\[\]]/g, "\\$&");
  return {
    ruleId: kind,
    level,
    message: { text },
    locations: site === null ? [] : [{ physicalLocation: locationOf(site) }],
    partialFingerprints: { "chaosEdgeId/v1": id },
  };
}

function locationOf(site: string): object {
  const file = fileOf(site);
  const uri = file.split("/").map((part) => encodeURIComponent(part.toWellFormed())).join("/");
  return {
    artifactLocation: { uri, uriBaseId: "%SRCROOT%" },
    region: { startLine: Number(site.slice(file.length + 1)) },
  };
}
