import v8 from "node:v8";
import vm from "node:vm";

/**
 * Collects start-up's garbage, once, before any traffic. V8 decides at its first collection under load which objects live
 * long. If that garbage brings it on while the first requests are all still open, it allocates every later request as
 * old, and throughput falls by a fifth.
 */
export function settleHeap(): void {
  try {
    v8.setFlagsFromString("--expose-gc");
    vm.runInNewContext("gc")({ type: "minor" });
    v8.setFlagsFromString("--no-expose-gc");
  } catch {
    // A runtime that will not lend its collector is only slower.
  }
}
