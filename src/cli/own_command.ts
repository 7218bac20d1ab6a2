import process from "node:process";

const IS_SINGLE_FILE = (globalThis as { Bun?: { isStandaloneExecutable: boolean } }).Bun?.isStandaloneExecutable;

/** The words that start this very program again, from any folder and with any `PATH`. */
export function ownCommand(): string[] {
  const { execPath, execArgv, argv } = process;
  if (IS_SINGLE_FILE) return [execPath];
  return [execPath, ..."Deno" in globalThis ? ["run", "-A", "--unstable-kv", Deno.mainModule] : [...execArgv, argv[1]]];
}
