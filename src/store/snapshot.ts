import type { Version } from "../api.ts";
import type { Draft } from "../config/read.ts";
import type { LaneLog } from "../journal/journal.ts";
import type { Tracer } from "../journal/tracer.ts";
import type { RuleSet } from "../rules/compile.ts";
import type { Counters } from "../rules/counters.ts";
import type { Dice } from "../rules/random.ts";
import type { Tallies } from "../rules/tallies.ts";
import type { Target } from "../upstream/call.ts";

/** The lane id of the default rules. No real lane can have it. */
export const DEFAULT_LANE = "";

/** What a store knows of one version of a lane, besides its text. */
export interface Head {
  /** Tells this version from a rival of the same number that lost the race to be stored. */
  readonly id: string;
  readonly lane: string;
  /** Tells this life of the lane from an earlier one with the same id, whose versions also began at 1. */
  readonly epoch: string;
  readonly version: number;
  /** When it took effect, in ms since the epoch. */
  readonly at: number;
  readonly seed: string | number;
  readonly source: Version["source"];
  readonly expiresAt?: number;
  /** Of the config file as it was last loaded, which later versions carry on. */
  readonly fileHash?: string;
}

/** One version of a lane, ready for traffic. Only its counts and its log ever change. */
export interface Snapshot extends Readonly<Draft> {
  readonly head: Head;
  readonly rules: RuleSet;
  readonly target?: Target;
  readonly tracer?: Tracer;
  readonly counters: Counters;
  readonly dice: Dice;
  readonly tallies: Tallies;
  /** Shared by all the versions of an epoch. */
  readonly log: LaneLog;
}

export function sameVersion(a: Head | undefined, b: Head | undefined): boolean {
  return a?.id === b?.id;
}
