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
  readonly expect: Expectations;
}

/** One time that a client did wrong. */
export interface Offence {
  attempts: readonly Attempt[];
  /** To follow the call's name: "was retried after 3 ms". */
  what: string;
  /** Idempotency keys, any of which would clear the client if it came again. */
  clearedBy?: readonly number[];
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
