// Go loads nothing at run time, so its probe is compiled in: `-overlay` swaps a few files of the standard library for patched
// copies. Go's build cache goes by their text and not by where they are, so only a first sweep has to compile them.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { reason } from "../../base/reason.ts";
import { readGoflags, writeGoflags } from "./go/overlay/goflags.ts";
import { moduleFolder } from "./go/overlay/modules.ts";
import { OWN_FOLDER, patchLibrary } from "./go/overlay/patch.ts";
import { outsideModuleCache, runGo, toolchainOf } from "./go/overlay/toolchain.ts";
import type { Environment, Language } from "./language.ts";

/** The minor releases that the probe has been built with. */
const [OLDEST, NEWEST] = [21, 27];

export const go: Language = ({ folder, root, note }, env) => {
  const module = moduleFolder(root);
  if (!module) return {};
  try {
    return install(join(folder, "go"), module, env);
  } catch (error) {
    // With no `go` on the path, this command runs some other part of the project.
    if ((error as { syscall?: string }).syscall !== "spawnSync go") {
      note?.(`Go's tests and calls are not seen, since its probe does not fit: ${reason(error)}`);
    }
    return {};
  }
};

function install(folder: string, module: string, env: Environment): Record<string, string> {
  const toolchain = toolchainOf(module, env);
  const minor = Number(/go1\.(\d+)/.exec(toolchain.GOVERSION)?.[1]);
  if (minor < OLDEST) throw new Error(`it needs Go 1.${OLDEST} or later, and this is ${toolchain.GOVERSION}`);
  const { overlay, others } = readGoflags(toolchain.GOFLAGS);
  const replaced: Record<string, string> = overlay
    ? JSON.parse(readFileSync(resolve(module, overlay), "utf8")).Replace ?? {}
    : {};
  const { goroot, variables } = outsideModuleCache(toolchain, join(folder, "toolchain"), env);
  const pathOf = (file: string): string => join(goroot, "src", file);
  const read = (file: string): string => readFileSync(resolve(module, replaced[pathOf(file)] ?? pathOf(file)), "utf8");
  // One chaos-edge may run inside another.
  if (read("net/dial.go").includes(OWN_FOLDER)) return {};
  for (const [file, text] of patchLibrary(read)) replaced[pathOf(file)] = write(join(folder, "patched", file), text);
  const file = write(join(folder, "overlay.json"), JSON.stringify({ Replace: replaced }));
  // A cached result runs no test. The user's own count comes later, and so wins.
  const all = { ...variables, GOFLAGS: writeGoflags(["-count=1", ...others, `-overlay=${file}`]) };
  // The anchors do not cover every field that the probe reads, so an unknown release has to prove itself.
  if (!(minor <= NEWEST)) runGo(["build", "net/http", "testing"], module, { ...env, ...all });
  return all;
}

function write(path: string, text: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}
