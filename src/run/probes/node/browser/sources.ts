// Finds the project's file behind a page's script. A URL does not say which folder is served, so names and texts decide.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { plan } from "../channel.ts";

/** As the debugger tells of it. `hash` is the SHA-256 of its text, which for an inline script is a part of its document. */
export interface Script {
  url: string;
  hash: string;
  length: number;
  startLine: number;
  startColumn: number;
  sourceMapURL?: string;
}

const MAX = { folders: 20_000, candidates: 200 };

let files: string[] | undefined;

/** For one of a source map's sources, with its text if the map has that. */
export function fileWithSource(path: string, text: string | undefined | null): string | undefined {
  const ranked = namedLike(path);
  if (typeof text === "string") {
    const same = ranked.find(({ file }) => textOf(file).trim() === text.trim());
    if (same) return same.file;
  }
  // A plugin may have changed the text. Then a folder's name has to agree too, and for one file only.
  const [best, second] = ranked;
  return best?.shared > 1 && best.shared !== second?.shared ? best.file : undefined;
}

/** For a script that is served as it was written. */
export function fileServedAs({ url, hash, length, startLine, startColumn }: Script): string | undefined {
  const isInline = startLine + startColumn > 0;
  const candidates = isInline
    ? projectFiles().filter((file) => /\.html?$/.test(file)).slice(0, MAX.candidates)
    : namedLike(url.replace(/[?#].*/, "")).map(({ file }) => file);
  const { createHash }: typeof import("node:crypto") = require("node:crypto");
  return candidates.find((file) => {
    const whole = isInline ? textOf(file).replaceAll("\r\n", "\n") : textOf(file);
    const text = whole.split("\n").slice(startLine).join("\n").slice(startColumn, startColumn + length);
    return createHash("sha256").update(text).digest("hex") === hash;
  });
}

/** Those of that name, by how many of a path's last segments they share. */
function namedLike(path: string): { file: string; shared: number }[] {
  const wanted = require("node:querystring").unescape(path).split("/").reverse();
  return projectFiles().filter((file) => basename(file) === wanted[0]).map((file) => {
    const own = file.split(/[\\/]/).reverse();
    const differs = own.findIndex((segment, i) => segment !== wanted[i]);
    return { file, shared: differs === -1 ? own.length : differs };
  }).sort((a, b) => b.shared - a.shared).slice(0, MAX.candidates);
}

function projectFiles(): string[] {
  if (files) return files;
  const [folders, found] = [[plan!.root], [] as string[]];
  for (const folder of folders) {
    for (const entry of orElse(() => readdirSync(folder, { withFileTypes: true }), [])) {
      if (entry.name[0] === "." || entry.name === "node_modules") continue;
      if (!entry.isDirectory()) found.push(join(folder, entry.name));
      else if (folders.length < MAX.folders) folders.push(join(folder, entry.name));
    }
  }
  return files = found;
}

const textOf = (file: string) => orElse(() => readFileSync(file, "utf8"), "");

/** A build may be replacing its files, and a folder may be another user's. */
function orElse<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
