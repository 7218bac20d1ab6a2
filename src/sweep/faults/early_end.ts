import type { SweepFault } from "./fault.ts";
import { eventsOf, hasLastEvent } from "./sample_body.ts";

export const earlyEnd: SweepFault = {
  name: "early-end",
  heading: "early",
  description: "a stream ends cleanly before its last events",
  form({ sample }) {
    const { length } = eventsOf(sample);
    if (length < 2 || !hasLastEvent(sample)) return undefined;
    // The last two may only say that it is over.
    const endAfter = Math.max(1, Math.floor((length - 2) / 2));
    return { words: "its stream ends early", rule: { sse: { endAfter } } };
  },
};
