// Rewrites the parts of the docs that the schemas and the code already hold. A test fails when they are out of date.
import { stringify } from "yaml";
import type { ZodType } from "zod";
import { ROUTES } from "../routes/list.ts";
import { operations } from "../routes/openapi.ts";
import { entry } from "../src/base/api.ts";
import { type Command, flagRows } from "../src/cli/flag_list.ts";
import { PROXY_ERRORS } from "../src/net/http/failures.ts";
import { type JsonSchema, plainJsonSchema } from "../src/rules/config/json_schema.ts";
import { PRESETS } from "../src/rules/config/presets.ts";
import { schemas } from "../src/rules/config/schema.ts";
import { verdictSchema } from "../src/rules/config/verdict_schema.ts";
import { whenSchema } from "../src/rules/conditions/list.ts";
import { entryInMarkdown } from "../src/sweep/explanations.ts";
import { SWEEP_FAULTS } from "../src/sweep/faults/list.ts";
import { ADVICE_KINDS, BUG_KINDS, type Kind } from "../src/sweep/kinds.ts";
import { reportSchema } from "../src/sweep/report_schema.ts";
import { stubsSchema } from "../src/rules/stubs/schema.ts";
import { servicesSchema } from "../src/rules/config/service_schema.ts";
import { fail } from "../src/rules/faults/fail.ts";
import type { Fault } from "../src/rules/faults/fault.ts";
import { allFaults } from "../src/rules/faults/list.ts";

export const GENERATED_PAGES = [
  "config.md",
  "faults.md",
  "control-api.md",
  "command-line.md",
  "services.md",
  "replay.md",
  "bugs.md",
  "sweep.md",
  "verdict.md",
  "forwarding.md",
]
  .map((name) => new URL(`../docs/${name}`, import.meta.url));

/** A request to the demo on which a fault's example shows, where `GET /users/1` will not do. */
const DEMO_ROUTES: Record<string, string> = { sse: "GET /events", websocket: "GET /ws", grpc: "POST /shop.Cart/Pay" };

/** These have `fail`'s options too, which the reference lists once. */
const SHORTHANDS = ["failFirstN", "failNth", "failRandomly"];

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n");
}

function valueWords(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(", ");
  const kind = String(schema["x-kind"] ?? schema.type ?? schema.anyOf?.map(valueWords).join(" or "));
  if (kind === "script" && schema.anyOf) return "map or script";
  const words = {
    integer: "whole number",
    string: "text",
    object: "map",
    array: "list",
    data: "any",
    commas: "text",
    url: "URL",
  };
  return words[kind as keyof typeof words] ?? kind;
}

/** A row for each option, with those of a nested map under dotted names. */
function optionRows({ properties = {}, required = [] }: JsonSchema, prefix = ""): string[][] {
  return Object.entries(properties as Record<string, JsonSchema>).flatMap(([name, schema]) => {
    const isPlain = schema.default !== undefined && typeof schema.default !== "object";
    const fallback = required.includes(name) ? "required" : isPlain ? `\`${schema.default}\`` : "";
    const row = [`\`${prefix}${name}\``, valueWords(schema), fallback, schema.description ?? ""];
    return [row, ...optionRows(schema.anyOf?.[0] ?? schema, `${prefix}${name}.`)];
  });
}

function options(rows: string[][]): string {
  return table(["Key", "Value", "Default", "Meaning"], rows);
}

/** What is nested in the keys that are `describedElsewhere` is left out. */
function rowsOf(schema: ZodType, describedElsewhere: string[] = []): string[][] {
  return optionRows(plainJsonSchema(schema))
    .filter(([key]) => !describedElsewhere.some((parent) => key.startsWith(`\`${parent}.`)));
}

function faultSection({ name, description, options: schema, example }: Fault): string {
  const isShorthand = SHORTHANDS.includes(name);
  const shared = isShorthand ? rowsOf(fail.options).map(String) : [];
  const rows = rowsOf(schema).filter((row) => !shared.includes(String(row)));
  const rule = `${name}: ${stringify(example, { collectionStyle: "flow", lineWidth: 0 })}`;
  return [
    `### ${name}`,
    isShorthand ? `${description} Its other options are [the same](#fail).` : description,
    ...rows.length > 0 ? [options(rows)] : [],
    `\`\`\`yaml\ntarget: demo\nroutes:\n  ${DEMO_ROUTES[name] ?? "GET /users/1"}:\n    - ${rule}\`\`\``,
  ].join("\n\n");
}

function flagTable(command?: Command): string {
  return table(["Flag", "Meaning"], flagRows(command).map(([usage, help]) => [`\`${usage}\``, help]));
}

function entries(kinds: readonly Kind[]): string {
  return kinds.map((kind) => `### ${kind}\n\n${entryInMarkdown(kind)}`).join("\n\n");
}

const SECTIONS: Record<string, () => string> = {
  keys: () => options(rowsOf(schemas().config, ["verdict", "capture"])),
  when: () => options(rowsOf(whenSchema)),
  service: () => options(rowsOf(servicesSchema.valueType, ["upstream", "stubs"])),
  stub: () => options(rowsOf(stubsSchema.valueType.element, ["when"])),
  presets: () => table(["Preset", "What it is"], PRESETS.map(({ name, description }) => [`\`${name}\``, description])),
  index: () => [...allFaults().keys()].map((name) => `[${name}](#${name.toLowerCase()})`).join(" · "),
  faults: () => [...allFaults().values()].map(faultSection).join("\n\n"),
  verdict: () => options(rowsOf(verdictSchema)),
  bugs: () => entries(BUG_KINDS),
  advice: () => entries(ADVICE_KINDS),
  sweepFaults: () =>
    table(
      ["Fault", "Column", "What happens"],
      SWEEP_FAULTS.map(({ name, heading, description }) => [`\`${name}\``, heading, description]),
    ),
  errors: () =>
    table(
      ["`x-chaos-error`", "Status", "Cause"],
      Object.entries(PROXY_ERRORS).map(([code, { status, cause }]) => [`\`${code}\``, String(status), cause]),
    ),
  entry: () =>
    table(
      ["Field", "Meaning"],
      Object.entries(entry.shape).map(([name, { description = "" }]) => [`\`${name}\``, description]),
    ),
  flags: () => flagTable(),
  runFlags: () => flagTable("run"),
  sweepFlags: () => flagTable("sweep"),
  routes: () =>
    table(
      ["Route", "Query", "What it does or gives"],
      operations(ROUTES).map(({ method, path, summary, query }) => [
        `\`${method} ${path}\``,
        Object.keys(query?.shape ?? {}).map((name) => `\`${name}\``).join(", "),
        summary,
      ]),
    ),
};

export const GENERATED_SECTION = /<!-- generated: (\w+) -->[^]*?<!-- end -->/g;

/** A page with each of its marked sections written anew. */
export function regenerated(page: string): string {
  return page.replace(
    GENERATED_SECTION,
    (_, name) => `<!-- generated: ${name} -->\n\n${SECTIONS[name]()}\n\n<!-- end -->`,
  );
}

export const REPORT_SCHEMA = {
  path: new URL("../docs/report.schema.json", import.meta.url),
  text: `${JSON.stringify(reportSchema.toJSONSchema(), null, 2)}\n`,
};

if (import.meta.main) {
  Deno.writeTextFileSync(REPORT_SCHEMA.path, REPORT_SCHEMA.text);
  for (const page of GENERATED_PAGES) Deno.writeTextFileSync(page, regenerated(Deno.readTextFileSync(page)));
}
