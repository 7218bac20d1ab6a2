import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { sha256 } from "../base/hash.ts";

export function fileOf(site: string): string {
  return site.replace(/:\d+$/, "");
}

/** The lines of the project's files and of its libraries', by sites such as `app/billing.py:42`. */
export class Sources {
  readonly #root: string;
  readonly #files = new Map<string, string[]>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Empty if it cannot be read. */
  lineAt(site: string): string {
    return this.#linesUpTo(site).at(-1) ?? "";
  }

  isInFileOf(site: string, line: string): boolean {
    return this.#linesOf(fileOf(site)).includes(line);
  }

  /** Names some lines by their text, so that the name outlasts edits that move them. Equal lines are told by their order. */
  fingerprint(sites: readonly string[]): string {
    const names = sites.map((site) => {
      const lines = this.#linesUpTo(site);
      return lines.length === 0
        ? site
        : [fileOf(site), lines.at(-1), lines.filter((line) => line === lines.at(-1)).length];
    });
    return sha256(JSON.stringify(names)).slice(0, 6);
  }

  #linesUpTo(site: string): string[] {
    const file = fileOf(site);
    const [lines, number] = [this.#linesOf(file), Number(site.slice(file.length + 1))];
    return number <= lines.length ? lines.slice(0, number) : [];
  }

  #linesOf(file: string): string[] {
    if (!this.#files.has(file)) this.#files.set(file, this.#read(file));
    return this.#files.get(file)!;
  }

  #read(file: string): string[] {
    try {
      return readFileSync(resolve(this.#root, file), "utf8").split(/\r\n?|\n/).map((line) => line.trim().slice(0, 500));
    } catch {
      // A file that was generated for the run may be gone.
      return [];
    }
  }
}
