import { groupBy } from "../../base/group_by.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Endpoint, Endpoints } from "../plan/endpoints.ts";
import { acceptedWrites, fieldsOf, gistOf } from "./writes.ts";

type ByEndpoint = Map<Endpoint | undefined, TrafficRecord[]>;

/** The writes that the upstream takes from a test without the faults that are on trial, to compare a trial's with. */
export class UsualWrites {
  readonly #endpoints: Endpoints;
  readonly #runs: ByEndpoint[];

  constructor(runs: readonly (readonly TrafficRecord[])[], endpoints: Endpoints) {
    this.#endpoints = endpoints;
    this.#runs = runs.map((records) => this.#byEndpoint(records));
  }

  /** For each endpoint that took fewer writes than it always does, the first usual one that is missing. */
  missingIn(records: readonly TrafficRecord[]): TrafficRecord[] {
    const taken = this.#byEndpoint(records);
    return [...this.#runs[0]].flatMap(([endpoint, usual]) => {
      const own = taken.get(endpoint) ?? [];
      if (!endpoint || this.#runs.some((run) => (run.get(endpoint)?.length ?? 0) <= own.length)) return [];
      const gist = this.#gistsFor(endpoint);
      const present = new Set(own.map(gist));
      return usual.find((record) => !present.has(gist(record))) ?? usual[own.length];
    });
  }

  /** The writes to endpoints that took more than they ever do. */
  extraIn(records: readonly TrafficRecord[]): TrafficRecord[] {
    return [...this.#byEndpoint(records)].flatMap(([endpoint, own]) =>
      own.slice(Math.max(...this.#runs.map((run) => run.get(endpoint)?.length ?? 0)))
    );
  }

  /** The usual writes that were taken more often than they ever are, each with all its copies. */
  repeatedIn(records: readonly TrafficRecord[]): TrafficRecord[][] {
    return [...this.#byEndpoint(records)].flatMap(([endpoint, own]) => {
      const gist = this.#gistsFor(endpoint);
      const usual = this.#runs.map((run) => groupBy(run.get(endpoint) ?? [], gist));
      const most = (key?: string): number =>
        Math.max(
          0,
          ...usual.flatMap((run) =>
            [...run].filter(([other]) => other === (key ?? other)).map(([, { length }]) => length)
          ),
        );
      if (!endpoint || own.length < 2 || most() === 0) return [];
      // One that is like none of the usual ones has a field that only a third run showed to differ.
      return [...groupBy(own, gist)].filter(([key, { length }]) => length > (most(key) || most())).map(([, copies]) =>
        copies
      );
    });
  }

  /** Leaves out the fields that differ between the usual runs. The attempts of one call are the same write in any case. */
  #gistsFor(endpoint: Endpoint | undefined): (record: TrafficRecord) => string {
    const [first, ...others] = this.#runs.map((run) => (run.get(endpoint) ?? []).map(fieldsOf));
    const unsteady = new Set(
      first.flatMap((fields, i) =>
        [...fields].filter(([name, value]) => others.some((run) => run[i] && run[i].get(name) !== value)).map((
          [name],
        ) => name)
      ),
    );
    const byCall = new Map<unknown, string>();
    return (record) => {
      const call = record.callId ?? record;
      if (!byCall.has(call)) byCall.set(call, gistOf(record, unsteady));
      return byCall.get(call)!;
    };
  }

  #byEndpoint(records: readonly TrafficRecord[]): ByEndpoint {
    return groupBy(acceptedWrites(records), (record) => this.#endpoints.of(record));
  }
}
