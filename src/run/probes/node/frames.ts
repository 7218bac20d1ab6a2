import Module from "node:module";
import { isAbsolute } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import type { Frame } from "../protocol.ts";

const FRAME = /^\s+at (?:async )?(?:(.*?) \()?(.+?):(\d+)(?::(\d+))?\)?$/;

let mapsModules = false;

/** ts-node's loader compiles on another thread, and so leaves the stacks of this one with the compiled code's lines. */
export function mapTsNodesModules(): void {
  if (!`${process.execArgv} ${process.env.NODE_OPTIONS}`.includes("ts-node/esm")) return;
  process.setSourceMapsEnabled(true);
  mapsModules = true;
}

/** A frame that something has mapped names a path, and no URL. */
function sourceLine(place: string, line: number, column: number): number {
  const map = mapsModules && /^file:.*\.[mc]?tsx?$/.test(place) ? Module.findSourceMap(place) : undefined;
  const entry = map?.findEntry(line - 1, column - 1);
  return entry && "originalLine" in entry ? entry.originalLine + 1 : line;
}

/** The file that a stack or a source map names, unless it is the runtime's own, or evaluated code. */
export function fileOf(name: string): string | undefined {
  if (name.startsWith("file:///")) return fileURLToPath(name);
  return isAbsolute(name) ? name : undefined;
}

/** The frames of a stack as it is printed, so with the source maps that the runner applies. */
export function framesOf(error: unknown): Frame[] {
  try {
    const { stack, message } = error as Error;
    // A message may quote another error's stack.
    const start = message && stack!.includes(message) ? stack!.indexOf(message) + message.length : 0;
    return stack!.slice(start).split("\n").flatMap((text) => {
      const [, name, place = "", line, column] = FRAME.exec(text) ?? [];
      const file = fileOf(place);
      return file ? [{ file, line: sourceLine(place, Number(line), Number(column)), function: name }] : [];
    });
  } catch {
    // Anything can be thrown.
    return [];
  }
}
