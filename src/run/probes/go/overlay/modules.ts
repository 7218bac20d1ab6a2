import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";

const DEPTH = 2;
const SKIPPED = /^(\.|(node_modules|vendor|testdata|venv)$)/;

const hasModule = (folder: string): boolean => ["go.mod", "go.work"].some((name) => existsSync(join(folder, name)));

/** Where to ask `go` about its toolchain: the root if a module holds it, or else the nearest module below. */
export function moduleFolder(root: string): string | undefined {
  for (let folder = root;; folder = dirname(folder)) {
    if (hasModule(folder)) return root;
    if (folder === dirname(folder)) break;
  }
  for (let [folders, depth] = [[root], 0]; depth < DEPTH; depth++) {
    folders = folders.flatMap(foldersIn);
    const found = folders.find(hasModule);
    if (found) return found;
  }
}

function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).filter((entry) =>
      entry.isDirectory() && !SKIPPED.test(entry.name)
    )
      .map(({ name }) => join(folder, name)).sort();
  } catch {
    // What cannot be read holds no tests that could run.
    return [];
  }
}
