import { join } from "node:path";
import process from "node:process";
import type { Shortcut } from "../../protocol.ts";
import { plan } from "../channel.ts";

/** Coverage tools' own, and those that tie a process to the one that started it. */
const NOT_PASSED_ON = /^(NODE_V8_COVERAGE|NYC_.*|NODE_CHANNEL_.*|WATCH_REPORT_DEPENDENCIES|CHAOS_PROBE_PARENT)$/;

/** How this process was started, before the runner and the project's config change any of it. */
export const launch = plan && {
  execArgv: [...process.execArgv],
  argv: process.argv.slice(1),
  cwd: process.cwd(),
  env: { ...process.env },
};

/** Starts this runtime as this process was started, but with these arguments. */
export function shortcutWith(args: string[], changes: Record<string, string> = {}): Shortcut {
  const kept = Object.entries(launch!.env).filter(([name]) => !NOT_PASSED_ON.test(name));
  // The first run has checked the types, which takes ts-node seconds.
  const speed = { NODE_COMPILE_CACHE: join(plan!.cache, "node-compile"), TS_NODE_TRANSPILE_ONLY: "true" };
  const env = { ...speed, ...Object.fromEntries(kept), ...changes };
  return { argv: [process.execPath, ...args], cwd: launch!.cwd, env };
}

/** Leaves out the `switches`, and the `options` with their values, whether those follow a space or `=`. */
export function without(args: readonly string[], switches: RegExp, options: RegExp = /^$/): string[] {
  return args.filter((arg, i) => {
    const name = arg.split("=")[0];
    return !(arg && (switches.test(name) || options.test(name))) && !(args[i - 1] && options.test(args[i - 1]));
  });
}
