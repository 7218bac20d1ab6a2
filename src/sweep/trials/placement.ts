import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Selection } from "../runners/runner.ts";
import type { Timed } from "./deadline.ts";
import type { Claim } from "./scheduler.ts";

/** A test that is known to pass with no fault, and how it is run. */
export interface SoloTest extends Timed {
  selection: Selection;
  claim: Claim;
  exitCode: number;
  /** Its requests in that run. */
  records: readonly TrafficRecord[];
}

/** A call's request in a run of the test that its trials use. */
export interface Placement {
  test: SoloTest;
  sample: TrafficRecord;
  /** For a TCP service: the size by which its message is known, and whether another test is tried at the same lines. */
  bytes?: number;
  isRepeat?: boolean;
}
