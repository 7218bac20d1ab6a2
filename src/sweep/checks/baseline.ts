import type { Finding } from "../../base/api.ts";
import { statusMeant } from "../../base/shared/grpc_status.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Endpoint, Endpoints } from "../plan/endpoints.ts";
import { firstRecordOf, type TestRun } from "../observation.ts";
import { linesOf } from "../runners/output.ts";

/** What a test does without the faults that are on trial: in its clean runs, or under those that reveal a fallback. */
export class Baseline {
  readonly passes: boolean;
  readonly #endpoints: Endpoints;
  readonly #runs: { calls: Map<Endpoint, Map<number | null, number>>; writes: Map<unknown, number> }[];
  /** The most that any of the runs had: of requests in all, and for each endpoint, of requests and of one call's. */
  readonly #requests: number;
  readonly #most = new Map<Endpoint | undefined, { requests: number; repeats: number }>();
  readonly #findings: Set<string>;
  readonly #lines: Set<string>;

  constructor(runs: readonly TestRun[], endpoints: Endpoints) {
    this.passes = runs.every(({ passed }) => passed);
    this.#endpoints = endpoints;
    this.#lines = new Set(runs.flatMap(trimmedLinesOf).map(withoutNumbers));
    this.#runs = runs.map(({ records }) => ({ calls: callsOf(records, endpoints), writes: this.#writesOf(records) }));
    this.#requests = Math.max(...runs.map(({ records }) => records.length));
    for (const [endpoint, calls] of this.#runs.flatMap(({ calls }) => [...calls])) {
      const most = this.#most.get(endpoint) ?? { requests: 1, repeats: 1 };
      const counts = [...calls.values()];
      this.#most.set(endpoint, {
        requests: Math.max(most.requests, counts.reduce((sum, count) => sum + count)),
        repeats: counts.reduce((a, b) => Math.max(a, b), most.repeats),
      });
    }
    this.#findings = new Set(runs.flatMap((run) => run.findings.map((finding) => this.#placeOf(finding, run))));
  }

  /** The lines that a run printed and the baseline does not. */
  newLinesIn(run: TestRun): string[] {
    return [...new Set(trimmedLinesOf(run))].filter((line) => !this.#lines.has(withoutNumbers(line)));
  }

  /** Whether a finding is there without the faults too. */
  has(finding: Finding, run: TestRun): boolean {
    return this.#findings.has(this.#placeOf(finding, run));
  }

  /** How many times the test makes this request's call anyway. A call with ids of its own is known by its place. */
  repeatsOf(record: TrafficRecord, { records }: TestRun): number {
    const endpoint = this.#endpoints.of(record);
    if (!endpoint) return 1;
    const place = [...callsOf(records, this.#endpoints).get(endpoint)!.keys()].indexOf(record.callId);
    return Math.max(
      1,
      ...this.#runs.map(({ calls }) => {
        const counts = calls.get(endpoint);
        return counts?.get(record.callId) ?? [...counts?.values() ?? []][place] ?? 1;
      }),
    );
  }

  /** At most how many requests the test sends anyway to a request's endpoint, and for its call. It needs no whole run. */
  usualFor(record: TrafficRecord): { endpoint?: Endpoint; requests: number; repeats: number } {
    const endpoint = this.#endpoints.of(record);
    const most = this.#most.get(endpoint);
    // Any request may have a fallback.
    if (!endpoint || !most) return { endpoint, requests: this.#requests, repeats: 1 };
    const known = Math.max(...this.#runs.map(({ calls }) => calls.get(endpoint)?.get(record.callId) ?? 0));
    return { endpoint, requests: most.requests, repeats: known || most.repeats };
  }

  /** Whether the upstream took fewer of an endpoint's writes than it always does, and no more of any other's. */
  lostWrite(endpoint: Endpoint, { records }: TestRun): boolean {
    const usual = (key: unknown): number[] => this.#runs.map(({ writes }) => writes.get(key) ?? 0);
    const writes = this.#writesOf(records);
    return (writes.get(endpoint) ?? 0) < Math.min(...usual(endpoint)) &&
      [...writes].every(([key, count]) => count <= Math.max(...usual(key)));
  }

  /** Whether the upstream took more of an endpoint's writes than it ever does. */
  extraWrite(endpoint: Endpoint, { records }: TestRun): boolean {
    const usual = this.#runs.map(({ writes }) => writes.get(endpoint) ?? 0);
    return (this.#writesOf(records).get(endpoint) ?? 0) > Math.max(...usual);
  }

  /** By endpoint; those of no known endpoint count together. */
  #writesOf(records: readonly TrafficRecord[]): Map<unknown, number> {
    const counts = new Map<unknown, number>();
    for (const record of records) {
      const isRefused = record.outcome === "forwarded" && statusMeant(record)! >= 400;
      if (record.effect === "read" || !record.reachedUpstream || isRefused) continue;
      const endpoint = this.#endpoints.of(record);
      counts.set(endpoint, (counts.get(endpoint) ?? 0) + 1);
    }
    return counts;
  }

  #placeOf(finding: Finding, run: TestRun): string {
    const record = firstRecordOf(finding, run);
    return `${finding.kind} ${record && this.#endpoints.of(record)?.id}`;
  }
}

function trimmedLinesOf({ output }: TestRun): string[] {
  return linesOf(output).map((line) => line.trim());
}

function withoutNumbers(line: string): string {
  return line.replace(/\d+/g, "");
}

/** For each endpoint, how many requests each of its calls made, in order of appearance. */
function callsOf(records: readonly TrafficRecord[], endpoints: Endpoints): Map<Endpoint, Map<number | null, number>> {
  const all = new Map<Endpoint, Map<number | null, number>>();
  for (const record of records) {
    const endpoint = endpoints.of(record);
    if (!endpoint) continue;
    const counts = all.get(endpoint) ?? new Map();
    all.set(endpoint, counts.set(record.callId, (counts.get(record.callId) ?? 0) + 1));
  }
  return all;
}
