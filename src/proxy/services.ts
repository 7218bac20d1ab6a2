import type { Metrics } from "../journal/metrics.ts";
import type { TrafficRecord } from "../journal/record.ts";
import type { Snapshot } from "../store/snapshot.ts";
import type { Transport } from "../upstream/call.ts";
import type { Gathering } from "./gather.ts";

/** What the path of a proxied request needs from its instance. */
export interface Services {
  readonly rules: {
    readonly current: Snapshot;
    lane(id: string): Snapshot | undefined;
    /** Gives a promise only when a shared store has to be asked whether the rules are still current. */
    fresh(): Promise<void> | undefined;
    /** Whether they may be outdated all the same. */
    isStale(lane: string): boolean;
  };
  readonly transport: Transport;
  readonly demo: Transport;
  readonly metrics: Metrics;
  readonly gathering: Gathering;
  /** Work that outlives its request, which shutdown gives a moment to finish. */
  readonly detached: Set<Promise<unknown>>;
  now(): number;
  begin(snapshot: Snapshot): void;
  record(snapshot: Snapshot, record: TrafficRecord): void;
}
