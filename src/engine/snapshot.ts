import type { Version } from "../base/api.ts";
import type { Draft } from "../rules/config/read.ts";
import type { LaneLog } from "./journal/journal.ts";
import type { Tracer } from "./telemetry/tracer.ts";
import type { Answers } from "../rules/rule_set/answers.ts";
import type { RuleSet } from "../rules/rule_set/compile.ts";
import type { Counters } from "../rules/rule_set/counters.ts";
import type { SeededRandom } from "../rules/rule_set/random.ts";
import type { Services } from "../rules/rule_set/services.ts";
import type { Tallies } from "../rules/rule_set/tallies.ts";
import type { Upstream } from "../rules/rule_set/upstream.ts";
import type { VerdictRules } from "../rules/rule_set/verdict_rules.ts";
import type { Target } from "../net/http/target.ts";

/** What a store knows of one version of a lane, besides its text. */
export interface VersionInfo {
  /** Tells this version from a rival of the same number that lost the race to be stored. */
  readonly id: string;
  readonly lane: string;
  /** Differs each time a lane with this id is created, since its versions then begin at 1 again. */
  readonly epoch: string;
  readonly version: number;
  /** When it took effect, in ms since the epoch. */
  readonly at: number;
  /** When the epoch's first version did, or 0 if that is not known. */
  readonly createdAt: number;
  readonly seed: string | number;
  readonly source: Version["source"];
  readonly expiresAt?: number;
  /** Of the config file as it was last loaded or saved, which later versions carry on. */
  readonly fileHash?: string;
  /** How many times its counts, draws and time windows have been restarted, and when that last was. */
  readonly resets?: number;
  readonly resetAt?: number;
}

/** One version of a lane, ready for traffic. Only its counts and its log ever change. */
export interface Snapshot extends Readonly<Draft> {
  readonly info: VersionInfo;
  readonly ruleSet: RuleSet;
  readonly target?: Target;
  readonly upstream?: Upstream;
  readonly answers?: Answers;
  /** Only the default rules have any. */
  readonly services: Services;
  readonly tracer?: Tracer;
  readonly verdictRules?: VerdictRules;
  readonly counters: Counters;
  readonly random: SeededRandom;
  readonly tallies: Tallies;
  /** Shared by all the versions of an epoch. */
  readonly log: LaneLog;
}

/** Grows with each version and each reset, so counts are kept under it. It is the version's number until a reset. */
export function generationOf({ version, resets = 0 }: VersionInfo): number {
  return version + resets / (resets + 1);
}

export function sameVersion(a: VersionInfo | undefined, b: VersionInfo | undefined): boolean {
  return a?.id === b?.id;
}

/** The moment from which a version's time windows count. */
export function windowsStartOf({ at, resetAt }: VersionInfo): number {
  return resetAt ?? at;
}

/** Whether the rules came from whoever started the proxy, and not over HTTP. */
export function isFromOperator({ source }: Pick<VersionInfo, "source">): boolean {
  return source === "file" || source === "library";
}
