import { formatTime } from "../../base/words.ts";
import { refuse, time } from "../schema/values.ts";
import { condition } from "./condition.ts";

export const timeWindow = condition({
  keys: {
    afterMs: time().optional().describe("Starts to hold this long after the rules were loaded or reset"),
    forMs: time(1).optional().describe("Holds for this long, its time window"),
    repeatMs: time(1).optional().describe("The time window comes again this often"),
  },
  check({ forMs, repeatMs }, ctx) {
    if (repeatMs === undefined) return;
    if (forMs === undefined) refuse(ctx, "repeatMs", "repeatMs needs forMs, the window's length");
    else if (repeatMs < forMs) refuse(ctx, "repeatMs", `expected at least forMs, which is ${forMs}`);
  },
  create({ afterMs = 0, forMs = Infinity, repeatMs = Infinity }, since) {
    if (afterMs === 0 && forMs === Infinity) return undefined;
    return (ctx) => {
      const open = Math.max(0, ctx.now() - since) - afterMs;
      return open >= 0 && open % repeatMs < forMs;
    };
  },
  explain: ({ afterMs, forMs, repeatMs }) => [
    afterMs && `from ${formatTime(afterMs)} on`,
    forMs && `for ${formatTime(forMs)}${repeatMs ? ` in every ${formatTime(repeatMs)}` : ""}`,
  ],
});

/** How a time window stands so long after the rules took effect; nothing for conditions that have none. */
export function windowAt(
  { afterMs = 0, forMs = Infinity, repeatMs = Infinity }: { afterMs?: number; forMs?: number; repeatMs?: number },
  elapsedMs: number,
): { open: boolean; changesInMs: number | null } | undefined {
  if (afterMs === 0 && forMs === Infinity) return undefined;
  const since = Math.max(0, elapsedMs) - afterMs;
  if (since < 0) return { open: false, changesInMs: -since };
  const into = since % repeatMs;
  const left = forMs === repeatMs ? Infinity : (into < forMs ? forMs : repeatMs) - into;
  return { open: into < forMs, changesInMs: left === Infinity ? null : left };
}
