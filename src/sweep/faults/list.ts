import type { TrafficRecord } from "../../engine/journal/record.ts";
import { isGrpc } from "../../net/http/grpc.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { cut } from "./cut.ts";
import { error } from "./error.ts";
import type { SweepFault } from "./fault.ts";
import { hang } from "./hang.ts";
import { lostAnswer } from "./lost_answer.ts";
import { outage } from "./outage.ts";
import { rateLimit } from "./rate_limit.ts";
import { reset } from "./reset.ts";

/** In the order of the report's columns. */
export const SWEEP_FAULTS = { error, "rate-limit": rateLimit, reset, "lost-answer": lostAnswer, cut, hang, outage };

export type FaultName = keyof typeof SWEEP_FAULTS;

export const FAULT_NAMES = Object.keys(SWEEP_FAULTS) as FaultName[];

/** A fault in the form that it takes for a request. */
export function formOf(name: FaultName, { requestHeaders }: TrafficRecord): SweepFault {
  const fault = SWEEP_FAULTS[name];
  return isGrpc(new HeaderList(requestHeaders)) ? { ...fault, ...fault.grpc } : fault;
}
