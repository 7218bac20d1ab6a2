import type { SweepFault } from "./fault.ts";
import { losing } from "./lost_answer.ts";

/** It gets past an SDK's own retries, to the app's. */
export const oneWay: SweepFault = {
  name: "one-way",
  heading: "oneway",
  description: "every attempt arrives, and no answer comes back",
  course: "lasts",
  wait: "pauses",
  follows: "lost-answer",
  form: ({ sample, isGrpc }) => sample.effect === "read" ? undefined : losing(isGrpc, "every answer is lost"),
};
