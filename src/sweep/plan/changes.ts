// What `--since` sweeps: the calls that reach a file which has changed.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, dirname, extname, resolve } from "node:path";
import { reason } from "../../base/reason.ts";

/** A new release of a library can change any call. */
const LISTS_PACKAGES =
  /^(package(-lock)?\.json|(pnpm-lock\.yaml)|.*\.lockb?|go\.(mod|sum)|.*requirements.*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|deno\.jsonc?)$/;

const IS_SOURCE = /\.(py|[cm]?[jt]sx?|go)$/;
const IMPORT_LINES = /^.*\b(import|from|require)\b.*$|^\s*(\w+ )?"[^"\n]+"\s*$|^\s+\w+,\s*$/gm;

/** Git could not tell what has changed. */
export class ChangesError extends Error {}

/** The files that differ from a commit, whether or not they are committed or added. */
export class Changes {
  readonly #root: string;
  readonly #files: Set<string>;
  readonly #isEverywhere: boolean;
  readonly #reached = new Map<string, boolean>();

  constructor(root: string, files: readonly string[]) {
    this.#root = root;
    this.#files = new Set(files.map((file) => resolve(root, file)));
    this.#isEverywhere = files.some((file) => LISTS_PACKAGES.test(basename(file)));
  }

  /** Since the commit at which this branch left `ref`, so that what others have changed there does not count. */
  static since(ref: string, root: string): Changes {
    const git = (...args: string[]): string => {
      const { status, stdout, stderr, error } = spawnSync("git", args, {
        cwd: root,
        encoding: "utf8",
        maxBuffer: 2 ** 28,
      });
      if (status === 0) return stdout;
      const why = error ? reason(error) : stderr.trim().split("\n")[0] || "they have no commit in common";
      throw new ChangesError(`--since: git cannot compare with ${ref}: ${why}. In a shallow clone, fetch it first`);
    };
    const base = git("merge-base", "--end-of-options", ref, "HEAD").trim();
    const top = resolve(root, git("rev-parse", "--show-cdup").trim());
    const names = git("-C", top, "diff", "--name-only", "--no-renames", "-z", base) +
      git("-C", top, "ls-files", "--others", "--exclude-standard", "-z");
    return new Changes(root, names.split("\0").filter(Boolean).map((name) => resolve(top, name)));
  }

  /** `files` are those of a call's lines and of its test. With none, nothing can be ruled out. */
  reach(files: readonly string[]): boolean {
    return files.length === 0 || this.#isEverywhere || files.some((file) => this.#reaches(resolve(this.#root, file)));
  }

  /** The code that handles an answer need not be on the call's stack, so a file also reaches what it seems to import. */
  #reaches(file: string): boolean {
    if (!this.#reached.has(file)) {
      const words = importedWords(file);
      const isUsed = (changed: string): boolean =>
        changed === file || IS_SOURCE.test(changed) && (words.has(moduleName(changed)) || isImplicit(changed, file));
      this.#reached.set(file, [...this.#files].some(isUsed));
    }
    return this.#reached.get(file)!;
  }
}

function importedWords(file: string): Set<string> {
  try {
    return new Set(readFileSync(file, "utf8").match(IMPORT_LINES)?.flatMap((line) => line.match(/[\w-]+/g) ?? []));
  } catch {
    // A file that was generated for the run may be gone.
    return new Set();
  }
}

function moduleName(file: string): string {
  const stem = basename(file).split(".")[0];
  return extname(file) === ".go" || stem === "index" || stem === "__init__" ? basename(dirname(file)) : stem;
}

/** Go's packages, and pytest's conftest.py, need no import. */
function isImplicit(changed: string, file: string): boolean {
  if (basename(changed) === "conftest.py") return file.startsWith(dirname(changed));
  return extname(changed) === ".go" && dirname(changed) === dirname(file);
}
