import type { Observed, Observer } from "../journal/observer.ts";
import { hasFailed, shareHeaders, type TrafficRecord } from "../journal/record.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Traffic } from "./store.ts";

export type InLane = Observed & { readonly snapshot: Snapshot };

/** Counts each request, and puts its record in its lane's journal. */
export class Recorder implements Observer<InLane> {
  readonly #traffic: Traffic;
  #last?: TrafficRecord;

  constructor(traffic: Traffic) {
    this.#traffic = traffic;
  }

  onStart({ snapshot }: InLane): void {
    snapshot.tallies.request();
    this.#traffic.watch?.(snapshot);
  }

  onEnd({ snapshot }: InLane, record: TrafficRecord): void {
    if (hasFailed(record)) {
      record.requestFlow?.moveTo(snapshot.log.failureBodies);
      record.responseFlow?.moveTo(snapshot.log.failureBodies);
    }
    if (this.#last) shareHeaders(record, this.#last);
    this.#traffic.record(snapshot, this.#last = record);
  }
}
