import { Policy } from "../rules/config/policy.ts";
import { configAsJson } from "../rules/config/read.ts";
import { warningsFor } from "../rules/config/warnings.ts";
import type { Log } from "../base/log.ts";
import { configPath, readAtStart } from "./config_file.ts";
import type { Flags } from "./flags.ts";
import { UsageError } from "./usage_error.ts";

/** Validates a config and gives it in its one spelling. It connects to nothing, and only parses scripts. */
export function check(flags: Flags, log: Log): string {
  if (configPath(flags) === undefined && flags.target === undefined && flags.intercept.length === 0) {
    throw new UsageError("there is no ./chaos.yaml to check; name a file, as in: check staging.yaml");
  }
  const { config } = readAtStart(flags, new Policy({ listener: flags.listener }));
  for (const warning of warningsFor(config, flags.listener ?? "socket")) log.warn(`warning: ${warning}`);
  return configAsJson(config, 2);
}
