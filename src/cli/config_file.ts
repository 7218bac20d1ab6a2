import { existsSync } from "node:fs";
import { ConfigError, formatIssue } from "../rules/config/error.ts";
import type { Overrides } from "../rules/config/overrides.ts";
import type { Policy } from "../rules/config/policy.ts";
import { PRESETS } from "../rules/config/presets.ts";
import { type Draft, readConfig, readConfigFile } from "../rules/config/read.ts";
import type { Validation } from "../rules/config/validate.ts";
import { formatPath } from "../base/shared/config_path.ts";
import { DEFAULT_HOST } from "../server.ts";
import { hostOf, portOf } from "./address.ts";
import type { Flags } from "./flags.ts";
import { UsageError } from "./usage_error.ts";

const DEFAULT_FILE = "chaos.yaml";

/** The file that the flags name or imply, if there is one. */
export function configPath({ config }: Flags): string | undefined {
  return config ?? (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
}

export function overridesOf({ target, seed, presets, intercept }: Flags): Overrides {
  return { target, seed, intercept, presets: presets.map((name) => PRESETS.find((preset) => preset.name === name)!) };
}

/** Reads the config file, or the demo's if there is none, with the flags' overrides. */
export function readWithFlags(
  flags: Flags,
  path: string | undefined,
  objections: Validation["objections"],
  discovers = false,
): Draft {
  const overrides: Overrides = { ...overridesOf(flags), discover: discovers || undefined };
  const builtIn = flags.intercept.length > 0
    ? ""
    : `target: demo\n${discovers && flags.target === undefined ? "discover: true\n" : ""}`;
  return readConfig(path === undefined ? builtIn : readConfigFile(path), { overrides, objections });
}

export function readAtStart(flags: Flags, policy: Policy, discovers = false): Draft {
  const objections = policy.atStart(hostOf(flags) ?? DEFAULT_HOST, (configured) => portOf(flags, configured));
  const path = configPath(flags);
  try {
    return readWithFlags(flags, path, objections, discovers);
  } catch (error) {
    throw explained(error, flags, path);
  }
}

/** Makes a `ConfigError` a `UsageError`, with a line for each issue that editors and terminals can follow. */
export function explained(error: unknown, flags: Flags, path = "the config"): unknown {
  if (!(error instanceof ConfigError)) return error;
  const lines = error.issues.map(({ line, column, ...issue }) => {
    if (issue.path === "target" && flags.target !== undefined) return `--target: ${issue.message}`;
    const isAdded = (host: string): boolean => issue.path === formatPath(["services", host, "host"]);
    if (flags.intercept.some(isAdded)) return `--intercept: ${issue.message}`;
    return line === undefined ? formatIssue(issue) : `${path}:${line}:${column}: ${formatIssue(issue)}`;
  });
  return new UsageError(
    lines.length === 1 ? lines[0] : [`${path} has ${lines.length} problems:`, ...lines].join("\n  "),
  );
}
