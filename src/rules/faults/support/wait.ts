import type { FaultContext } from "../fault.ts";
import { formatTime } from "../../../base/words.ts";

/** Holds the request, and records for how long. */
export function wait(ctx: FaultContext, ms: number): Promise<void> | undefined {
  ctx.fire(`waited ${formatTime(ms)}`);
  return ms > 0 ? ctx.sleep(ms) : undefined;
}
