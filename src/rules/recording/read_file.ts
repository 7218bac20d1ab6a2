import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { reason } from "../../base/reason.ts";
import { fromHarEntry } from "./har_entry.ts";
import { FILE_LIMIT } from "./recorded.ts";
import { Recording } from "./recording.ts";

/** Its message never quotes the file. */
export class UnfitRecording extends Error {}

/** A file is read to validate a config, to build it, and again for each lane and trial. */
const known = new LRUCache<string, { stamp: string; size: number; recording: Recording }>({
  maxSize: 2 * FILE_LIMIT,
  sizeCalculation: ({ size }) => size,
});

/** Throws `UnfitRecording`. */
export function readRecording(path: string): Recording {
  const whole = resolve(path);
  try {
    const stats = statSync(whole);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > FILE_LIMIT) throw new Error(`it is over ${FILE_LIMIT / 1024 / 1024} MiB; record fewer calls`);
    const stamp = `${stats.ino} ${stats.mtimeMs} ${stats.size}`;
    const cached = known.get(whole);
    if (cached?.stamp === stamp) return cached.recording;
    const recording = parseHar(readFileSync(whole));
    known.set(whole, { stamp, size: stats.size, recording });
    return recording;
  } catch (error) {
    const isMissing = (error as { code?: string }).code === "ENOENT";
    throw new UnfitRecording(
      isMissing ? `there is no file ${whole}; make it with --record` : `cannot replay ${path}: ${reason(error)}`,
    );
  }
}

function parseHar(bytes: Uint8Array): Recording {
  const entries = parseJson(bytes)?.log?.entries;
  if (!Array.isArray(entries)) throw new Error("it is not a HAR file, which has a list under log.entries");
  const recording = new Recording();
  for (const [i, entry] of entries.entries()) {
    try {
      const recorded = fromHarEntry(entry);
      if (recorded) recording.add(recorded, i + 1);
    } catch (error) {
      throw new Error(`in entry ${i + 1}, ${reason(error)}`);
    }
  }
  return recording;
}

/** The decoder drops a byte order mark. PowerShell writes UTF-16. */
function parseJson(bytes: Uint8Array): { log?: { entries?: unknown } } | null {
  try {
    return JSON.parse(new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes));
  } catch {
    throw new Error("it is not JSON, or was cut short");
  }
}
