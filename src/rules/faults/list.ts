import { fold } from "../../base/shared/fold.ts";
import { bodyTransform } from "./body_transform.ts";
import { bodyTransformJSON } from "./body_transform_json.ts";
import { corrupt } from "./corrupt.ts";
import { cors } from "./cors.ts";
import { dropConnection } from "./drop_connection.ts";
import { duplicate } from "./duplicate.ts";
import { fail } from "./fail.ts";
import { failFirstN } from "./fail_first_n.ts";
import { failNth } from "./fail_nth.ts";
import { failRandomly } from "./fail_randomly.ts";
import type { Fault } from "./fault.ts";
import { forward } from "./forward.ts";
import { goaway } from "./goaway.ts";
import { grpc } from "./grpc.ts";
import { hang } from "./hang.ts";
import { headerFaults } from "./header_faults.ts";
import { headerTransform } from "./header_transform.ts";
import { latency } from "./latency.ts";
import { latencyRange } from "./latency_range.ts";
import { latencyTail } from "./latency_tail.ts";
import { pause } from "./pause.ts";
import { rateLimit } from "./rate_limit.ts";
import { slice } from "./slice.ts";
import { sse } from "./sse.ts";
import { stall } from "./stall.ts";
import { throttle } from "./throttle.ts";
import { truncate } from "./truncate.ts";
import { websocket } from "./websocket.ts";

/** In the order of the reference and of the dashboard's list. */
const BUILT_IN = [
  fail,
  latency,
  latencyRange,
  latencyTail,
  dropConnection,
  hang,
  pause,
  rateLimit,
  throttle,
  cors,
  headerTransform,
  bodyTransformJSON,
  bodyTransform,
  truncate,
  stall,
  slice,
  corrupt,
  duplicate,
  forward,
  sse,
  websocket,
  grpc,
  goaway,
  headerFaults,
  failFirstN,
  failNth,
  failRandomly,
];

export type BuiltInFault = typeof BUILT_IN[number];

/** The keys of a rule that are not faults. */
export const RULE_KEYS: readonly string[] = ["name", "when", "enabled"];

let faults: ReadonlyMap<string, Fault> = new Map(BUILT_IN.map((fault: Fault) => [fault.name, fault]));

/** Every fault by name. Registering one makes a new map, so what is derived from a map can be cached by it. */
export function allFaults(): ReadonlyMap<string, Fault> {
  return faults;
}

/** Adds a fault for configs that are read from now on. One of the same name is replaced. */
export function registerFault(fault: Fault): void {
  const { name } = fault;
  if (!/^[A-Za-z][\w-]*$/.test(name)) throw new Error(`A fault's name is letters, digits, - and _, not "${name}"`);
  const clash = [...RULE_KEYS, ...faults.keys()].find((known) => fold(known) === fold(name));
  if (clash && (clash !== name || RULE_KEYS.includes(clash))) {
    throw new Error(`A fault cannot be named "${name}": a config could not tell it from "${clash}"`);
  }
  faults = new Map(faults).set(name, fault);
}
