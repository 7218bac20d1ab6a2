import v8 from "node:v8";
import vm from "node:vm";

const COLLECT_EVERY_BYTES = 4 * 1024 * 1024;

let streamed = 0;
let collect: (() => void) | undefined;

/**
 * Keeps a large transfer from swelling the process. Each chunk is a new buffer outside the heap, of which the collector
 * lets some 200 MiB pile up before it runs by itself. A young-generation collection frees them in well under 1 ms.
 */
export function countStreamed(bytes: number): void {
  if ((streamed += bytes) < COLLECT_EVERY_BYTES) return;
  streamed = 0;
  collectYoungGarbage();
}

export function collectYoungGarbage(): void {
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
