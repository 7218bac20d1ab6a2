import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join, sep } from "node:path";
import type { Environment } from "../../language.ts";

export interface Toolchain {
  GOROOT: string;
  GOVERSION: string;
  /** With what `go env -w` set, which a variable would hide. */
  GOFLAGS: string;
  GOMODCACHE: string;
}

export function runGo(args: string[], cwd: string, env: Environment): string {
  return execFileSync("go", args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

/** The one that builds this folder's module, which `go` may have to fetch first. */
export function toolchainOf(folder: string, env: Environment): Toolchain {
  return JSON.parse(runGo(["env", "-json", "GOROOT", "GOVERSION", "GOFLAGS", "GOMODCACHE"], folder, env));
}

/**
 * Go refuses an overlay of files in its module cache, where it keeps the toolchains that it fetches. So such a one is run
 * from `place`, under another path: a copy of its programs, which find their GOROOT by where they are, and links to the rest.
 */
export function outsideModuleCache(
  { GOROOT, GOMODCACHE }: Toolchain,
  place: string,
  env: Environment,
): { goroot: string; variables: Record<string, string> } {
  if (!GOROOT.startsWith(join(GOMODCACHE, sep))) return { goroot: GOROOT, variables: {} };
  if (!existsSync(place)) {
    mkdirSync(join(place, "bin"), { recursive: true });
    for (const name of readdirSync(join(GOROOT, "bin"))) cpSync(join(GOROOT, "bin", name), join(place, "bin", name));
    for (const name of readdirSync(GOROOT).filter((name) => name !== "bin")) {
      const [from, to] = [join(GOROOT, name), join(place, name)];
      // On Windows, a junction is the only link that needs no privilege.
      if (statSync(from).isDirectory()) symlinkSync(from, to, "junction");
      else writeFileSync(to, readFileSync(from));
    }
  }
  const PATH = [join(place, "bin"), env.PATH].join(delimiter);
  return { goroot: place, variables: { PATH, ...env.GOROOT && { GOROOT: place } } };
}
