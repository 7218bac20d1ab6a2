import { existsSync } from "node:fs";
import type { Environment } from "./probes/language.ts";
import { POSIX_SHELL } from "./shell.ts";

/** dash drops variables with names such as `INPUT_MY-KEY`. A system whose `sh` is dash also has bash. */
const SHELL = existsSync("/bin/bash") ? ["/bin/bash", "--norc"] : ["/bin/sh"];

/** macOS keeps the loader's variables from its own programs, the shell included. bash acts on the others, or drops them. */
const NOT_FOR_THE_SHELL = /^(DYLD_\w+|LD_LIBRARY_PATH|BASH_ENV|LC_ALL|PS[124])$/;

/** What to spawn for a user's command. Of the `layers` of variables, a later one wins. */
export function invocationOf(
  command: readonly string[],
  layers: readonly Environment[],
  platform: string,
): { argv: readonly string[]; env: Environment } {
  const variables = layers.flatMap((layer) => Object.entries(layer));
  if (platform === "win32") {
    // `Path` and `PATH` are one variable there.
    const byName = new Map(variables.map((variable) => [variable[0].toUpperCase(), variable]));
    return { argv: command, env: Object.fromEntries(byName.values()) };
  }
  const env = Object.fromEntries(variables);
  const exports = Object.keys(env).filter((name) => NOT_FOR_THE_SHELL.test(name)).map((name) => {
    const line = POSIX_SHELL.export(name, env[name]!);
    delete env[name];
    return `${line}; `;
  });
  // A silent shell stands in between to read the exit status. The runtimes, and so every library, report a death by a
  // signal that they have no name for as success.
  const script = `exec 9>&2 2>/dev/null; trap : INT TERM HUP QUIT
    command -v "$1" >/dev/null && { (${exports.join("")}exec "$@" 2>&9 9>&-); exit $?; }
    printf 'chaos-edge: cannot run %s; check that it is installed and on PATH\\n' "$1" >&9; exit 127`;
  return { argv: [...SHELL, "-c", script, "chaos-edge", ...command], env };
}
