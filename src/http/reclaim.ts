import v8 from "node:v8";
import vm from "node:vm";

const FIRST_BYTES = 8 * 1024 * 1024;
const EVERY_BYTES = 8 * 1024 * 1024;

let sinceCollection = 0;
let collect: (() => void) | undefined;

/**
 * Keeps a large transfer from swelling the process. Each chunk is a new buffer outside the heap, of which the collector
 * lets some 200 MiB pile up before it runs by itself. Only a body that has already had `soFar` over 8 MiB counts,
 * because on Deno a collection stops everything for about 30 ms.
 */
export function countStreamed(bytes: number, soFar: number): void {
  if (soFar < FIRST_BYTES || (sinceCollection += bytes) < EVERY_BYTES) return;
  sinceCollection = 0;
  collectGarbage();
}

/** Asks for a quick collection of the young generation. Deno has only a full one to give. */
export function collectGarbage(): void {
  (collect ??= collector())();
}

function collector(): () => void {
  try {
    v8.setFlagsFromString("--expose-gc");
    const gc = vm.runInNewContext("gc");
    v8.setFlagsFromString("--no-expose-gc");
    return () => gc({ type: "minor" });
  } catch {
    // A runtime that will not lend its collector just uses more memory.
    return () => {};
  }
}
