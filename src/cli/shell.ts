import { basename, relative } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

/** Words as a line for a POSIX shell. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
}

/** The words that start this program again from this folder, however it was installed. */
export function ownCommand(): string[] {
  const entry = "Deno" in globalThis ? Deno.mainModule : process.argv[1];
  const file = entry.startsWith("file:") ? fileURLToPath(entry) : entry;
  const near = relative(process.cwd(), file);
  if (near.startsWith("node_modules")) return ["npx", "chaos-edge"];
  const path = near.startsWith("..") || file.includes("://") ? file : near;
  // npm installs Bun as bun.exe on every system, and links it as bun.
  return [basename(process.execPath, ".exe"), ..."Deno" in globalThis ? ["run", "-A"] : [], path];
}
