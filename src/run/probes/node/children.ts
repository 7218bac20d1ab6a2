// What the processes that this one starts are given, whatever it has done to its own environment.
import process from "node:process";
import type { Environment } from "../language.ts";
import { watch, wrap } from "./guard.ts";
import { withProxyVariables } from "./proxy_variables.ts";

/** Where a script such as `NODE_OPTIONS=--experimental-vm-modules jest` replaces ours, outside any quotes. */
const ASSIGNMENT = /(?<=^(?:[^'"\\]|'[^']*'|"[^"\\]*")*)(?<=^|[\s;&|(])NODE_OPTIONS=/g;

const preload = `--require ${JSON.stringify(__filename)}`;

/** A child that was given this run's plan is meant to be followed, even if it was given options of its own. */
function forChild(given: Environment): Environment {
  const env = withProxyVariables(given);
  if (!env.CHAOS_PROBE || env.NODE_OPTIONS?.includes("probe.cjs")) return env;
  return { ...env, NODE_OPTIONS: [env.NODE_OPTIONS, preload].filter(Boolean).join(" ") };
}

export function followChildren(): void {
  const children: typeof import("node:child_process") = require("node:child_process");
  type Spawner = { spawn(options: { args?: string[]; envPairs?: string[] }): void };
  watch(children.ChildProcess.prototype as unknown as Spawner, "spawn", (_child, options) => {
    const env: Environment = Object.fromEntries(options.envPairs?.map((pair) => pair.split(/=(.*)/s)) ?? []);
    if (!env.CHAOS_PROBE) return;
    options.envPairs = Object.entries(forChild(env)).map((pair) => pair.join("="));
    // A package manager runs a script with `sh -c`.
    if (env.npm_lifecycle_event && options.args?.[1] === "-c" && options.args[2]?.includes("NODE_OPTIONS=")) {
      const quoted = `'${preload.replaceAll("'", "'\\''")} '`;
      options.args[2] = options.args[2].replace(ASSIGNMENT, (assignment) => assignment + quoted);
    }
  });
  for (const name of ["spawnSync", "execSync", "execFileSync"] as const) {
    wrap(children, name, (run) =>
      function (this: unknown, ...args: unknown[]) {
        const at = Array.isArray(args[1]) || args.length > 2 && !args[1] ? 2 : 1;
        const options = (args[at] ?? {}) as { env?: Environment };
        const env = options.env ?? process.env;
        if (typeof options === "object" && env.CHAOS_PROBE) args[at] = { ...options, env: forChild(env) };
        return Reflect.apply(run, this, args);
      });
  }
}
