import type { LaneLog } from "../journal/journal.ts";
import type { TrafficRecord } from "../journal/record.ts";
import type { Counters } from "../../rules/rule_set/counters.ts";
import { sameVersion, type Snapshot, type VersionInfo } from "../snapshot.ts";

export const MAX_LANES = 1000;
export const HISTORY_LENGTH = 50;

export type Committed = "done" | "conflict" | "full";

export interface Stored {
  info: VersionInfo;
  text: string;
}

/** Whether a commit may follow `previous`. A save changes the file's hash and nothing else, and must not be undone. */
export function isStillCurrent(current: VersionInfo | undefined, previous: VersionInfo | undefined): boolean {
  return sameVersion(current, previous) && current?.fileHash === previous?.fileHash;
}

/** The store could not be reached, or is locked. */
export class StoreDown extends Error {}

/** A record is corrupt or of a newer format. It is left as it is. */
export class Unreadable extends Error {}

/** A version's text is not there at all, so nothing is lost by replacing the version. */
export class MissingText extends Unreadable {}

/** The state that instances share. Any promise may reject with `StoreDown` or `Unreadable`. */
export interface Store {
  readonly kind: "memory" | "kv";
  /** How long an instance may serve rules that it has not checked, and so how long a change waits; 0 if unshared. */
  readonly leaseMs: number;
  /** Why it is failing, until it takes a write again. */
  readonly trouble?: string;
  /** Why it may not be shared, though it was meant to be. */
  readonly warning?: string;
  readonly traffic: Traffic;

  /** The current version of every lane. The same map comes back until one changes. */
  versions(): Promise<ReadonlyMap<string, VersionInfo | Unreadable>>;
  text(info: VersionInfo): Promise<string>;
  /** Replaces or removes a lane, all or nothing, if `previous` is still its current version. */
  commit(lane: string, previous: VersionInfo | undefined, next: Stored | undefined): Promise<Committed>;
  /** Oldest first. */
  history(info: VersionInfo): Promise<Stored[]>;
  counters(info: VersionInfo): Counters;
  /** Stores what is left, and warns of what it could not within that time. */
  close(withinMs: number): Promise<void>;
}

/** The journal and the tallies, over all instances. */
export interface Traffic {
  /** Says that a snapshot's tallies are changing. Like `record`, it is on the hot path and never waits. */
  watch?(snapshot: Snapshot): void;
  record(snapshot: Snapshot, record: TrafficRecord): void;
  /** Waits until other instances have stored what they have served. For each that does not, gives when it was lost. */
  awaitOthers?(): Promise<number[]>;
  /** Brings the snapshot's log up to date. */
  pull(snapshot: Snapshot): Promise<void>;
  clear(snapshot: Snapshot): Promise<void>;
  /** As `Tallies.counts`. */
  counts(snapshot: Snapshot): Promise<Float64Array>;
  /** Where instances share a journal: what each has concluded from it, which outlasts the entries. */
  readonly findings?: SharedFindings;
}

export interface SharedFindings {
  /** Replaces this instance's. Gives `false` if they are too large to store. */
  write(log: LaneLog, findings: object): Promise<boolean>;
  /** The other instances', since the journal was last cleared. */
  read(log: LaneLog): Promise<unknown[]>;
}
