import { PRESETS } from "../rules/config/presets.ts";
import { COMMANDS, flagRows } from "./flag_list.ts";

/** Rows with their columns lined up. */
function columns(rows: string[][]): string {
  const widths = rows[0]?.map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  return rows.map((row) => `  ${row.map((cell, i) => cell.padEnd(widths[i])).join("  ")}`.trimEnd()).join("\n");
}

export function helpText(): string {
  return `chaos-edge: an HTTP proxy that injects latency, failures and broken connections.

Usage:
${columns(Object.entries(COMMANDS).map(([usage, what]) => [`chaos-edge ${usage}`, what]))}

Flags:
${columns(flagRows())}

Each flag has an environment twin: --allow-scripts is CHAOS_ALLOW_SCRIPTS. These two have no flag:
${
    columns([
      ["CHAOS_TOKEN", "Control routes then need Authorization: Bearer"],
      ["CHAOS_ALLOWED_TARGETS", "With a token: other origins that a config sent over HTTP may name, or *"],
    ])
  }`;
}

export function presetsText(): string {
  return columns(PRESETS.map(({ name, description }) => [name, description]));
}
