// How this program is started again, however it was installed.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const IS_SINGLE_FILE = (globalThis as { Bun?: { isStandaloneExecutable: boolean } }).Bun?.isStandaloneExecutable;

/** What `process.execPath` needs ahead of the program's own arguments. */
export function runtimeArgs(): string[] {
  if (IS_SINGLE_FILE) return [];
  return "Deno" in globalThis
    ? ["run", "-A", "--unstable-kv", Deno.mainModule]
    : [...process.execArgv, process.argv[1]];
}

/** The words that a person would type in this folder. */
export function typedCommand(): string[] {
  const { execPath } = process;
  if (IS_SINGLE_FILE) {
    if (process.env.PATH?.split(delimiter).includes(dirname(execPath))) return [basename(execPath)];
    return [nearby(execPath) === execPath ? execPath : `./${nearby(execPath)}`];
  }
  const entry = "Deno" in globalThis ? Deno.mainModule : process.argv[1];
  if (isInstalled(entry)) return ["chaos-edge"];
  const path = entry.startsWith("file:") ? nearby(fileURLToPath(entry)) : entry.includes("://") ? entry : nearby(entry);
  if (path.startsWith("node_modules")) return ["npx", "chaos-edge"];
  // npm installs Bun as bun.exe on every system, and links it as bun.
  return [basename(execPath, ".exe"), ..."Deno" in globalThis ? ["run", "-A"] : [], path];
}

/** Whether the command on PATH is the short script that `deno install` writes for this entry. */
function isInstalled(entry: string): boolean {
  const command = process.env.PATH?.split(delimiter).map((folder) => join(folder, "chaos-edge")).find(existsSync);
  return command !== undefined && statSync(command).size < 4096 && statSync(command).isFile() &&
    readFileSync(command, "utf8").includes(entry);
}

/** Relative, if it is under this folder. */
function nearby(file: string): string {
  const path = relative(process.cwd(), file);
  return path.startsWith("..") ? file : path;
}
