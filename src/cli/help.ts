import { PRESETS } from "../rules/config/presets.ts";
import { type Command, COMMANDS, flagRows } from "./flag_list.ts";

/** Rows with their columns lined up. */
function columns(rows: string[][]): string {
  const widths = rows[0]?.map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  return rows.map((row) => `  ${row.map((cell, i) => cell.padEnd(widths[i])).join("  ")}`.trimEnd()).join("\n");
}

const ENVIRONMENT = `Each flag has an environment twin: --allow-scripts is CHAOS_ALLOW_SCRIPTS. These two have no flag:
${
  columns([
    ["CHAOS_TOKEN", "Control routes then need Authorization: Bearer"],
    ["CHAOS_ALLOWED_TARGETS", "With a token: other origins that a config sent over HTTP may name, or *"],
  ])
}`;

export function helpText(command?: Command): string {
  return (command ? commandHelp(command) : overview()).join("\n\n");
}

function overview(): string[] {
  return [
    "chaos-edge: an HTTP proxy that injects latency, failures and broken connections.",
    `Usage:\n${columns(Object.values(COMMANDS).map(({ usage, summary }) => [`chaos-edge ${usage}`, summary]))}`,
    "run and sweep have more flags: see chaos-edge run --help, and chaos-edge sweep --help.",
    `Flags:\n${columns(flagRows())}`,
    ENVIRONMENT,
  ];
}

function commandHelp(command: Command): string[] {
  const { usage, summary } = COMMANDS[command];
  const heading = [`Usage: chaos-edge ${usage}`, `${summary}.`];
  if (command === "presets") return heading;
  const own = flagRows(command);
  if (own.length === 0) return [...heading, `Flags:\n${columns(flagRows())}`, ENVIRONMENT];
  return [
    ...heading,
    `Flags:\n${columns(own)}`,
    "For the proxy's flags, such as --config, --target and --intercept, see chaos-edge --help.",
  ];
}

export function presetsText(): string {
  return columns(PRESETS.map(({ name, description }) => [name, description]));
}
