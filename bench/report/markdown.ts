import type { Results, Section } from "../results.ts";
import { SCENARIOS } from "../scenarios/list.ts";
import { SUBJECT } from "../servers/contenders.ts";
import { figure, ratio, type Table } from "../table.ts";
import { format, formatRatio } from "./format.ts";
import { targets } from "./targets.ts";

export function markdown(results: Results): string {
  const { quick, machine, rivals, sections } = results;
  const verdicts = targets(results).map(({ what, target, measured, verdict }) => [
    what,
    target,
    measured,
    quick ? "not judged" : verdict,
  ]);
  return [
    "# Benchmark results",
    ...quick ? ["**A quick run at toy size: it shows that the suite works, and its figures mean nothing.**"] : [],
    Object.entries(machine).map(([name, value]) => `- ${name}: ${value}`).join("\n"),
    "`deno` and `bun` are chaos-edge on that runtime, with the journal on. `-edge` adds `--listener edge`, and " +
    "`-workers` adds `--workers`. `direct` is the upstream with no proxy. A ratio is the median of each round's own.",
    "## Targets",
    `For \`${SUBJECT}\`.`,
    grid(["What", "Target", "Measured", "Result"], verdicts, "---"),
    ...SCENARIOS.flatMap(({ name }) => sections[name] ? section(name, sections[name], ["caddy", ...rivals]) : []),
  ].join("\n\n");
}

function section(name: string, { title, method, tables, notes = [], measuredAt }: Section, others: string[]): string[] {
  return [
    `## ${title}`,
    method,
    `Measured on ${measuredAt.slice(0, 10)}; repeat with \`deno task bench --only ${name}\`.`,
    ...tables.flatMap((table) => figures(table, others)),
    ...notes,
  ];
}

function figures(table: Table, others: string[]): string[] {
  const { id, title, columns, compare = "", chart, rows } = table;
  const references = others.filter((name) => rows[name]?.rounds[compare]);
  const head = ["", ...Object.values(columns), ...references.map((name) => `${columns[compare]} ÷ ${name}'s`)];
  const lines = Object.entries(rows).map(([name, { failure }]) => [
    failure ? `${name} (failed)` : name,
    ...Object.keys(columns).map((key) => format(figure(table, name, key))),
    ...references.map((other) => formatRatio(ratio(table, name, other, compare))),
  ]);
  return [
    `### ${title}`,
    grid(head, lines, "--:"),
    ...Object.entries(rows).filter(([, { failure }]) => failure)
      .map(([name, { failure }]) => `${name} failed: \`${failure!.replaceAll("`", "'")}\``),
    ...chart ? [`![${title}](${id}.svg)`] : [],
  ];
}

function grid(head: string[], lines: string[][], alignment: string): string {
  const rule = head.map((_, column) => column === 0 ? "---" : alignment);
  return [head, rule, ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
