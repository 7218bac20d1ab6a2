import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

/** Writes a file in one step, since another proxy's clients may be reading the same folder. Gives its path. */
export function writeWhole(folder: string, name: string, content: string | Uint8Array): string {
  const [path, draft] = [resolve(folder, name), resolve(folder, randomUUID())];
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, content);
  renameSync(draft, path);
  return path;
}
