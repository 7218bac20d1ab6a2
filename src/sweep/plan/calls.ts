// Picks the calls that are swept: one for each endpoint, caller and kind of answer, and for a later page.
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { statusMeant } from "../../base/shared/grpc_status.ts";
import type { TestId } from "../observation.ts";
import { Callers, sitesOf } from "./callers.ts";
import type { Endpoint, Endpoints } from "./endpoints.ts";
import { type End, isAnswered, isExchange } from "../exchanges.ts";
import { groupBy } from "../../base/group_by.ts";

/** One request of a run with no fault, and the test that would make it again. */
export interface Sighting {
  readonly test: TestId;
  readonly record: TrafficRecord;
}

/** Where a test makes a call. */
export interface Occurrence extends Sighting {
  /** How many requests that test had made to the endpoint before, from the same caller. */
  readonly earlier: number;
}

export interface SweptCall {
  readonly endpoint: Endpoint;
  /** Among its endpoint's, from 1. */
  readonly number: number;
  /** The lines that tell its caller, innermost first; none if they are unknown. A TCP service's are found later. */
  sites: readonly string[];
  /** For a TCP service: which of its test's exchanges it is. */
  readonly end?: End;
  /** Whether it is like an earlier one, and is swept only because `--calls` asks for more. */
  readonly isExtra: boolean;
  /** In the order in which they are to be tried. */
  readonly occurrences: Occurrence[];
}

interface Found extends Omit<SweptCall, "number"> {
  /** Whether it is among its endpoint's first different calls, whose numbers must not depend on the others. */
  isEarly: boolean;
}

export class Calls {
  readonly all: SweptCall[] = [];
  readonly #endpoints: Endpoints;
  readonly #least: number;
  readonly #callers = new Callers();
  readonly #counts = new Map<Endpoint, number>();

  /** At `least` so many of each endpoint's different calls are swept, however alike. */
  constructor(endpoints: Endpoints, least: number) {
    this.#endpoints = endpoints;
    this.#least = least;
  }

  /** Whether a call that is known is made to this request's endpoint from its line. */
  covers(record: TrafficRecord): boolean {
    const [endpoint, [site]] = [this.#endpoints.of(record), isExchange(record) ? [] : sitesOf(record)];
    return this.all.some((call) => call.endpoint === endpoint && (site === undefined || call.sites[0] === site));
  }

  /** The lines that tell a request's caller from its endpoint's others. */
  callerOf(record: TrafficRecord): readonly string[] {
    const endpoint = this.#endpoints.of(record);
    return endpoint ? this.#callers.keyOf(endpoint, sitesOf(record)) : sitesOf(record).slice(0, 1);
  }

  /** Adds a call that is like a known one, but is made in this other test. */
  addIn(like: SweptCall, occurrence: Occurrence): SweptCall {
    const number = this.#counts.get(like.endpoint)! + 1;
    this.#counts.set(like.endpoint, number);
    this.all.push({ ...like, number, occurrences: [occurrence] });
    return this.all.at(-1)!;
  }

  /** A call's request in another run of its test. */
  find(
    { endpoint, sites }: SweptCall,
    { earlier }: Occurrence,
    records: readonly TrafficRecord[],
  ): TrafficRecord | undefined {
    const isOwn = (record: TrafficRecord): boolean =>
      this.#endpoints.of(record) === endpoint && this.#callers.keyOf(endpoint, sitesOf(record)).join() === sites.join();
    return records.filter(isOwn)[earlier];
  }

  /** Adds the calls of one run, and gives them. */
  learn(sightings: readonly Sighting[]): SweptCall[] {
    const byEndpoint = new Map<Endpoint, Sighting[]>();
    for (const sighting of sightings) {
      const endpoint = this.#endpoints.of(sighting.record);
      if (!endpoint) continue;
      if (!byEndpoint.has(endpoint)) byEndpoint.set(endpoint, []);
      byEndpoint.get(endpoint)!.push(sighting);
      this.#callers.add(endpoint, sitesOf(sighting.record));
    }
    const added = [...byEndpoint].flatMap(([endpoint, own]) => {
      const before = this.#counts.get(endpoint) ?? 0;
      const found = this.#pick(endpoint, own).sort((a, b) => Number(b.isEarly) - Number(a.isEarly));
      this.#counts.set(endpoint, before + found.length);
      return found.map(({ isEarly: _, ...call }, i) => ({ ...call, number: before + i + 1 }));
    });
    this.all.push(...added);
    return added;
  }

  #pick(endpoint: Endpoint, sightings: readonly Sighting[]): Found[] {
    if (isExchange(endpoint.sample)) {
      return endsOf(sightings).map(({ end, ...sighting }) => (
        { endpoint, end, sites: [], isExtra: false, isEarly: false, occurrences: [{ ...sighting, earlier: 0 }] }
      ));
    }
    const byKind = new Map<string, Found>();
    const picked: Found[] = [];
    const different = new Set<string>();
    const tallies = new Map<string, { first: TrafficRecord; requests: number }>();
    for (const { test, record } of sightings) {
      const sites = this.#callers.keyOf(endpoint, sitesOf(record));
      const tallyKey = JSON.stringify([test, sites]);
      const tally = tallies.get(tallyKey) ?? { first: record, requests: 0 };
      tallies.set(tallyKey, tally);
      const occurrence = { test, record, earlier: tally.requests++ };
      const isLater = record.callId !== tally.first.callId;
      // With no line to go by, a later call may just be the next test's.
      const kind = sites.length > 0 ? JSON.stringify([sites, answerKind(record), isLater]) : "";
      const isEarly = different.size < this.#least && different.size < different.add(`${record.callId}`).size;
      const same = byKind.get(kind);
      if (same && same.occurrences.at(-1)!.test !== test) same.occurrences.push(occurrence);
      if (same && !isEarly) continue;
      picked.push({ endpoint, sites, isExtra: same !== undefined, isEarly, occurrences: [occurrence] });
      if (!same) byKind.set(kind, picked.at(-1)!);
    }
    return picked;
  }
}

function endsOf(sightings: readonly Sighting[]): (Sighting & { end: End })[] {
  return [...groupBy(sightings.filter(({ record }) => isAnswered(record)), ({ test }) => test).values()]
    .flatMap((own) => [{ ...own[0], end: "first" as const }, { ...own.at(-1)!, end: "last" as const }]);
}

/** A client takes another path for a refusal than for a success, and for a redirect another again. */
function answerKind(record: TrafficRecord): number {
  return Math.floor((statusMeant(record) ?? 0) / 100);
}
