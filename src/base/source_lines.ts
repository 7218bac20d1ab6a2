import { readFileSync } from "node:fs";

/** None if it cannot be read: a file that was generated for a run may be gone. */
export function readSourceLines(path: string): string[] {
  try {
    return readFileSync(path, "utf8").split(/\r\n?|\n/);
  } catch {
    return [];
  }
}
