import type { Finding } from "../../../base/api.ts";
import type { Expectations } from "../../../rules/config/verdict_schema.ts";
import type { Attempt } from "../attempt.ts";

/** What is known of one call. */
export interface Evidence {
  /** In order of arrival. */
  readonly attempts: readonly Attempt[];
  /** The same, split among those who could have made them. */
  readonly callers: readonly (readonly Attempt[])[];
  /** The most attempts that have ever been under way at once. */
  readonly overlap: number;
  /** Whether several callers were about, so that these attempts may not all be one's. */
  hasCompany(run: readonly Attempt[]): boolean;
  /** Whether more callers have joined since the call first failed, so that any of these may be a newcomer's first. */
  isInCrowd(run: readonly Attempt[]): boolean;
  readonly expect: Expectations;
}

/** One time that a client did wrong. */
export interface Offence {
  attempts: readonly Attempt[];
  /** To follow the call's name: "was retried after 3 ms". */
  what: string;
  /** Idempotency keys, any of which would clear the client if it came again. */
  clearedBy?: readonly number[];
  /** The attempts may be those of several callers, who each did right. It is then a warning, and no finding. */
  isDoubtful?: boolean;
}

/** One kind of finding. */
export interface Check {
  readonly kind: Finding["kind"];
  /** One sentence on what to change. */
  readonly fix: string;
  /** In its place, for a call whose message cannot be read. */
  readonly protobufFix?: string;
  /** Whether it would count against a caller to have made `next`. Among parallel callers, it then goes to another. */
  blames?(next: Attempt, caller: readonly Attempt[], expect: Expectations): boolean;
  find(evidence: Evidence): Offence[];
  /** For a finding that takes several calls: `find` gives samples, and this picks those that add up to one. */
  across?<Sample extends Offence>(samples: readonly Sample[]): { guilty: Sample[]; what: string } | undefined;
}
