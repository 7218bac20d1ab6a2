import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Results } from "../results.ts";
import { chart } from "./chart.ts";
import { markdown } from "./markdown.ts";

export function readResults(folder: string): Results | undefined {
  const path = join(folder, "results.json");
  // JSON has no NaN, and null would count as zero.
  return existsSync(path) ? JSON.parse(Deno.readTextFileSync(path), (_, value) => value ?? NaN) : undefined;
}

export function writeReport(folder: string, results: Results): void {
  const write = (name: string, text: string): void => Deno.writeTextFileSync(join(folder, name), `${text}\n`);
  Deno.mkdirSync(folder, { recursive: true });
  write("results.json", JSON.stringify(results, null, 2));
  write("results.md", markdown(results));
  for (const { title, tables } of Object.values(results.sections)) {
    for (const table of tables) if (table.chart) write(`${table.id}.svg`, chart(title, table));
  }
}
