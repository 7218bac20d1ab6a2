import { chunks } from "../../../net/http/body.ts";
import type { Body } from "../../../net/http/message.ts";
import type { FaultContext } from "../fault.ts";

/** How much lateness is made up for. Timers overshoot, but a source that was idle has earned no burst. */
const CATCH_UP_MS = 50;

export interface Pace {
  /** Bytes a second. */
  rate: number;
  chunkSize: number;
  /** How many of these bytes may go at once. */
  free?(bytes: number): number;
  /** Called before each wait. */
  held(): void;
}

/** Releases each piece when a link of this speed would have finished carrying it. */
export async function* paced(ctx: FaultContext, body: Body, pace: Pace): AsyncGenerator<Uint8Array> {
  let due: number | undefined;
  for await (const chunk of chunks(body)) {
    for (let start = 0; start < chunk.length; start += pace.chunkSize) {
      const piece = chunk.subarray(start, start + pace.chunkSize);
      const charged = piece.length - (pace.free?.(piece.length) ?? 0);
      if (charged > 0) {
        const now = performance.now();
        due = (due === undefined || now - due > CATCH_UP_MS ? now : due) + charged / pace.rate * 1000;
        pace.held();
        if (due - now >= 1) await ctx.sleep(due - now);
      }
      yield piece;
    }
  }
}
