import { Policy } from "../config/policy.ts";
import { configAsJson } from "../config/read.ts";
import { listRules } from "../config/rule_list.ts";
import { unreachableFaults } from "../config/warnings.ts";
import type { Log } from "../log.ts";
import { configPath, readAtStart } from "./config_file.ts";
import { type Flags, UsageError } from "./flags.ts";

/** Validates a config and gives it in its one spelling. It connects to nothing, and only parses scripts. */
export function check(flags: Flags, log: Log): string {
  if (configPath(flags) === undefined && flags.target === undefined) {
    throw new UsageError("there is no ./chaos.yaml to check; name a file, as in: check staging.yaml");
  }
  const { config } = readAtStart(flags, new Policy());
  for (const warning of unreachableFaults(listRules(config))) log.warn(`warning: ${warning}`);
  return configAsJson(config, 2);
}
