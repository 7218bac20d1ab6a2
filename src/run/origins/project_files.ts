import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { growingCache } from "../../base/cache.ts";
import { readSourceLines } from "../../base/source_lines.ts";
import type { Frame } from "../probes/protocol.ts";

const INSTALLED = /(^|\/)(node_modules|site-packages|dist-packages|vendor|\.tox|\.yarn|pkg\/mod\/.*@v[^/]*)\//;
const PYTHON_PACKAGE = /^.*\/(?:site|dist)-packages\/(.+)/;

/** A folder with one of these is a Python environment, or Go's own source. */
const TOOLCHAIN_MARKS = ["pyvenv.cfg", "conda-meta", "src/runtime/proc.go"];

/** Tells the project's own files from libraries'. */
export class ProjectFiles {
  readonly #roots: string[];
  readonly #workspace: string;
  readonly #paths = growingCache<string, { path?: string }>(20_000);
  readonly #lines = growingCache<string, string[]>(100);

  constructor(root: string, workspace: string) {
    this.#roots = [realPathOf(root) ?? root, root];
    this.#workspace = realpathSync(workspace);
  }

  /** Its path from the project's folder, with `/`, if it is the project's own. */
  pathOf(file: string): string | undefined {
    let known = this.#paths.get(file);
    if (!known) this.#paths.set(file, known = { path: isAbsolute(file) ? this.#find(file) : undefined });
    return known.path;
  }

  /** Empty if it cannot be read. */
  lineAt({ file, line }: Frame): string {
    let lines = this.#lines.get(file);
    if (!lines) this.#lines.set(file, lines = readSourceLines(file));
    return lines[line - 1] ?? "";
  }

  #find(file: string): string | undefined {
    const real = realPathOf(file);
    if (real === undefined || within(this.#workspace, real)) return undefined;
    const [root] = this.#roots;
    // Tox installs a copy of the project, and tests that.
    const installed = PYTHON_PACKAGE.exec(real.replaceAll(sep, "/"))?.[1];
    if (installed) return [installed, `src/${installed}`].find((path) => existsSync(join(root, path)));
    const path = [real, file].flatMap((one) => this.#roots.map((root) => within(root, one))).find(Boolean);
    return path && !INSTALLED.test(path) && !this.#isInToolchain(path) ? path : undefined;
  }

  #isInToolchain(path: string): boolean {
    const folder = dirname(path);
    return folder !== "." &&
      (TOOLCHAIN_MARKS.some((mark) => existsSync(join(this.#roots[0], folder, mark))) || this.#isInToolchain(folder));
  }
}

function within(folder: string, file: string): string | undefined {
  const path = relative(folder, file).replaceAll(sep, "/");
  return /^\.\.(\/|$)/.test(path) || isAbsolute(path) ? undefined : path;
}

/** Nothing for code that no file holds, such as what `eval` ran. */
function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}
