import type { Finding } from "../../base/api.ts";
import { statusMeant } from "../../base/shared/grpc_status.ts";
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import type { SeenPage } from "../../run/probes/report.ts";
import type { Endpoint, Endpoints } from "../plan/endpoints.ts";
import { firstRecordOf, type TestRun } from "../observation.ts";
import { linesOf } from "../runners/output.ts";
import { UsualWrites } from "./usual_writes.ts";
import { isExchange } from "../exchanges.ts";

/** What a test does without the faults that are on trial: in its clean runs, or under those that reveal a fallback. */
export class Baseline {
  readonly passes: boolean;
  /** Whether the upstream refuses one of its calls anyway, as in a test of an error's path. */
  readonly meetsRefusal: boolean;
  /** Whether it leaves an error uncaught anyway. */
  readonly hasUncaught: boolean;
  readonly testMs: number;
  readonly writes: UsualWrites;
  /** The first run's. */
  readonly records: readonly TrafficRecord[];
  /** Of all the runs, the first's first. */
  readonly pages: readonly SeenPage[];
  readonly #endpoints: Endpoints;
  readonly #callsByRun: ReturnType<typeof callsOf>[];
  /** The most that any of the runs had: of requests in all, and for each endpoint, of requests and of one call's. */
  readonly #requests: number;
  readonly #most = new Map<Endpoint | undefined, { requests: number; repeats: number }>();
  readonly #findings: Set<string>;
  readonly #lines: Set<string>;
  readonly #sizes: Set<string>;

  constructor(runs: readonly TestRun[], endpoints: Endpoints) {
    this.passes = runs.every(({ passed }) => passed);
    this.meetsRefusal = runs[0].records.some((record) =>
      !isFaulted(record) && !isExchange(record) && (statusMeant(record) ?? 500) >= 400
    );
    this.testMs = runs[0].testMs;
    this.hasUncaught = runs[0].uncaught.length > 0 || runs[0].testThrewAt !== undefined;
    this.writes = new UsualWrites(runs.map(({ records }) => records), endpoints);
    this.records = runs[0].records;
    this.pages = runs.flatMap(({ pages }) => pages ?? []);
    this.#endpoints = endpoints;
    this.#sizes = new Set(runs.flatMap(({ records }) => records.map((record) => this.#sizeOf(record))));
    this.#lines = new Set(runs.flatMap(trimmedLinesOf).map(withoutNumbers));
    this.#callsByRun = runs.map(({ records }) => callsOf(records, endpoints));
    this.#requests = Math.max(...runs.map(({ records }) => records.length));
    for (const [endpoint, calls] of this.#callsByRun.flatMap((calls) => [...calls])) {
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
      ...this.#callsByRun.map((calls) => {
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
    const known = Math.max(...this.#callsByRun.map((calls) => calls.get(endpoint)?.get(record.callId) ?? 0));
    return { endpoint, requests: most.requests, repeats: known || most.repeats };
  }

  /** Whether the test never gets a success from a request's endpoint. */
  isAlwaysRefused(record: TrafficRecord): boolean {
    const usual = this.records.filter((one) => this.#endpoints.of(one) === this.#endpoints.of(record));
    return usual.length > 0 && usual.every((one) => (statusMeant(one) ?? 500) >= 400);
  }

  /** Whether the test calls a request's endpoint anyway. */
  calls(record: TrafficRecord): boolean {
    return this.#most.has(this.#endpoints.of(record));
  }

  /** Whether the test sends this very request anyway, but for its ids: one to its endpoint, with its headers and its size. */
  sends(record: TrafficRecord): boolean {
    return this.#sizes.has(this.#sizeOf(record));
  }

  #sizeOf(record: TrafficRecord): string {
    const names = record.requestHeaders.filter((_, i) => i % 2 === 0).map((name) => name.toLowerCase());
    return JSON.stringify([this.#endpoints.of(record)?.id, record.requestBytes, names.sort()]);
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
