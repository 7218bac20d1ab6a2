import { resolve } from "node:path";
import { sha256 } from "../base/hash.ts";
import { readSourceLines } from "../base/source_lines.ts";
import { redactCode } from "./secrets.ts";

export function fileOf(site: string): string {
  return site.replace(/:\d+$/, "");
}

/** The most lines that an excerpt has before its marked one, and after it. An empty line ends it sooner. */
const CONTEXT = { before: 4, after: 3 };

export interface Excerpt {
  site: string;
  /** The number of the first line. */
  start: number;
  lines: string[];
}

export function lineOf(site: string): number {
  return Number(site.slice(fileOf(site).length + 1));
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

  /** A site's line and those below it. */
  linesFrom(site: string, count: number): string[] {
    return this.#linesOf(fileOf(site)).slice(lineOf(site) - 1, lineOf(site) - 1 + count);
  }

  /** All the lines of a file, or of a site's, trimmed. */
  linesOfFile(site: string): readonly string[] {
    return this.#linesOf(fileOf(site));
  }

  isInFileOf(site: string, line: string): boolean {
    return this.#linesOf(fileOf(site)).includes(line);
  }

  /** The lines around a site, less the indent that they share. Nothing if they cannot be read. */
  excerptAt(site: string): Excerpt | undefined {
    const [all, line] = [this.#read(fileOf(site)), lineOf(site)];
    if (!all[line - 1]?.trim()) return undefined;
    let [first, last] = [line, line];
    while (first > line - CONTEXT.before && all[first - 2]?.trim()) first--;
    while (last < line + CONTEXT.after && all[last]?.trim()) last++;
    const near = all.slice(first - 1, last).map((text) => text.slice(0, 2000).replaceAll("\t", "    ").trimEnd());
    const indent = Math.min(...near.map((text) => Math.max(0, text.search(/\S/))));
    return { site, start: first, lines: near.map((text) => redactCode(text.slice(indent)).slice(0, 200)) };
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
    const [lines, number] = [this.#linesOf(fileOf(site)), lineOf(site)];
    return number <= lines.length ? lines.slice(0, number) : [];
  }

  #linesOf(file: string): string[] {
    if (!this.#files.has(file)) this.#files.set(file, this.#read(file).map((line) => line.trim().slice(0, 500)));
    return this.#files.get(file)!;
  }

  #read(file: string): string[] {
    return readSourceLines(resolve(this.#root, file));
  }
}
