import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import type { Frame } from "../protocol.ts";

const FRAME = /^\s+at (?:async )?(?:(.*?) \()?(.+?):(\d+)(?::\d+)?\)?$/;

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
      const [, name, place = "", line] = FRAME.exec(text) ?? [];
      const file = fileOf(place);
      return file ? [{ file, line: Number(line), function: name }] : [];
    });
  } catch {
    // Anything can be thrown.
    return [];
  }
}
