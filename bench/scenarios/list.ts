import type { Scenario } from "../lab.ts";
import { accuracy } from "./accuracy.ts";
import { capture } from "./capture.ts";
import { connections } from "./connections.ts";
import { interception } from "./interception.ts";
import { grpc } from "./grpc.ts";
import { memory } from "./memory.ts";
import { mixedLoad } from "./mixed_load.ts";
import { originalMethod } from "./original_method.ts";
import { overhead } from "./overhead.ts";
import { passThrough } from "./pass_through.ts";
import { reload } from "./reload.ts";
import { replay } from "./replay.ts";
import { responseTime } from "./response_time.ts";
import { rules } from "./rules.ts";
import { startup } from "./startup.ts";
import { sweep } from "./sweep.ts";
import { sweepPrecision } from "./sweep_precision.ts";
import { tcp } from "./tcp.ts";
import { transfer } from "./transfer.ts";
import { verdict } from "./verdict.ts";
import { websockets } from "./websockets.ts";

export const SCENARIOS: readonly Scenario[] = [
  passThrough,
  grpc,
  originalMethod,
  rules,
  overhead,
  capture,
  replay,
  interception,
  responseTime,
  connections,
  memory,
  mixedLoad,
  websockets,
  tcp,
  reload,
  accuracy,
  transfer,
  startup,
  verdict,
  sweep,
  sweepPrecision,
];
