import { badAnswer } from "./bad_answer.ts";
import { cut } from "./cut.ts";
import { earlyEnd } from "./early_end.ts";
import { error } from "./error.ts";
import type { SweepFault } from "./fault.ts";
import { hang } from "./hang.ts";
import { lostAnswer } from "./lost_answer.ts";
import { notFound } from "./not_found.ts";
import { oneWay } from "./one_way.ts";
import { outage } from "./outage.ts";
import { rateLimit } from "./rate_limit.ts";
import { reset } from "./reset.ts";
import { stall } from "./stall.ts";
import { unauthorized } from "./unauthorized.ts";

/** In the order of the report's columns. */
export const SWEEP_FAULTS: readonly SweepFault[] = [
  error,
  rateLimit,
  reset,
  lostAnswer,
  cut,
  hang,
  outage,
  oneWay,
  stall,
  earlyEnd,
  badAnswer,
  unauthorized,
  notFound,
];

export const FAULT_NAMES: readonly string[] = SWEEP_FAULTS.map(({ name }) => name);

/** Nothing for one of the user's own. */
export function builtInFault(name: string): SweepFault | undefined {
  return SWEEP_FAULTS.find((fault) => fault.name === name);
}
