import { patternOf, type Segment, splitSuffix, templateOf } from "../rules/calls/endpoint.ts";
import { TARGET } from "../rules/conditions/service.ts";
import type { ServicesOptions } from "../rules/config/service_schema.ts";
import { pathOf } from "../net/http/request_target.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";
import { parsePattern, type Pattern } from "../rules/matching/pattern.ts";
import { Router } from "../rules/matching/router.ts";
import { groupedSegments } from "./groups.ts";

/** Whose an endpoint is, as the conditions that pick its requests out. A config with no services needs none. */
export interface Owner {
  readonly service?: string;
  /** Only where its service covers several. */
  readonly host?: string;
}

export interface Endpoint {
  /** `GET /users/:id`, or `payments POST /graphql Pay`. */
  readonly id: string;
  readonly owner: Owner;
  readonly method: string;
  readonly route: string;
  readonly operation: string | null;
  readonly write: boolean;
  /** Its key among a config's routes. */
  readonly routeKey: string;
  readonly segments: readonly Segment[];
  /** Its first request, when that met no fault. */
  readonly sample: TrafficRecord;
  /** All the requests of the run that `sample` is from. */
  readonly run: readonly TrafficRecord[];
  /** The first request of each different call that it had in that run. */
  readonly calls: Map<number | null, TrafficRecord>;
}

/** Tests for the endpoints on a route, or the one with an id. Throws if `key` could be neither. */
export function matcherFor(key: string): (endpoint: Endpoint) => boolean {
  const router = new Router<true>();
  const namesOwner = /^\S+ [A-Z-]+ \//.test(key);
  if (!namesOwner) router.add(parsePattern(key), true);
  return ({ id, method, calls }) =>
    id === key || [...calls.values()].some(({ url }) => router.all(method, pathOf(url)).length > 0);
}

/** Groups requests into endpoints. */
export class Endpoints {
  readonly #byKey = new Map<string, Endpoint>();
  /** Endpoints with an id that does not look like one, and so is known only by its place. */
  readonly #learned: Endpoint[] = [];
  readonly #found = new WeakMap<TrafficRecord, Endpoint>();
  readonly #services: ServicesOptions | undefined;
  readonly #groups: readonly Pattern[];
  /** Services with a host that only one clean run called. No rule can aim at its generated name, such as a bucket's. */
  #unsteady?: Set<string | null>;

  constructor(services?: ServicesOptions, groups: readonly Pattern[] = []) {
    this.#groups = groups;
    this.#services = services;
  }

  /** In order of appearance. */
  get all(): Endpoint[] {
    return [...this.#byKey.values()];
  }

  of(record: TrafficRecord): Endpoint | undefined {
    let endpoint = this.#found.get(record);
    if (endpoint) return endpoint;
    const segments = groupedSegments(record, this.#groups);
    const request = this.#keyed(record);
    endpoint = this.#byKey.get(keyOf(request, segments)) ??
      this.#learned.find((known) => fits(known, request, segments));
    if (endpoint) this.#found.set(record, endpoint);
    return endpoint;
  }

  /**
   * Adds the endpoints of two runs of the same thing, and gives the new ones. A segment that only one run has is an id,
   * if the other run has a request that differs in nothing else. With `inBoth`, what only one run asked for is left out.
   */
  learn(runs: readonly [readonly TrafficRecord[], readonly TrafficRecord[]], { inBoth = false } = {}): Endpoint[] {
    const hosts = runs.map((run) => new Set(run.map(({ host }) => host)));
    this.#unsteady ??= new Set(
      runs.flatMap((run, i) => run.filter(({ host }) => !hosts[1 - i].has(host)).map(({ service }) => service)),
    );
    const unknown = runs.map((run) => run.filter((record) => !this.of(record)));
    const words = runs.map((run) =>
      new Set(
        run.flatMap(({ url }) =>
          pathOf(url).toLowerCase().split("/").flatMap((segment) => [segment, ...splitSuffix(segment)])
        ),
      )
    );
    const shapes = unknown.map((run, i) =>
      run.map((record) => {
        const plain = groupedSegments(record, this.#groups);
        return { record, plain, loose: plain.map((segment) => loosened(segment, words[1 - i])) };
      })
    );
    const keys = shapes.map((run) => new Set(run.map(({ record, loose }) => keyOf(this.#keyed(record), loose))));
    const before = this.#byKey.size;
    for (const [i, run] of shapes.entries()) {
      for (const { record, plain, loose } of run) {
        const isInBoth = keys[1 - i].has(keyOf(this.#keyed(record), loose));
        if (isInBoth || !inBoth) {
          this.#add(record, runs[i], isInBoth ? loose : plain, isInBoth && templateOf(loose) !== templateOf(plain));
        }
      }
    }
    return this.all.slice(before);
  }

  /** The hosts that one wildcard covers are different APIs. */
  #keyed({ method, operation, service, host }: TrafficRecord): Keyed {
    const isApart = service !== null && this.#services?.[service].host?.includes("*") && !this.#unsteady?.has(service);
    const owner = this.#services ? { service: service ?? TARGET, host: isApart ? host! : undefined } : {};
    return { owner, method, operation };
  }

  #add(sample: TrafficRecord, run: readonly TrafficRecord[], segments: Segment[], isLearned: boolean): void {
    const { owner, method, operation } = this.#keyed(sample);
    const key = keyOf({ owner, method, operation }, segments);
    const route = templateOf(segments);
    const endpoint = this.#byKey.get(key) ?? {
      id: [nameOf(owner), method, route, operation?.replace(/\s+/g, "_")].filter(Boolean).join(" "),
      owner,
      method,
      route,
      operation,
      write: sample.effect !== "read",
      routeKey: `${method} ${patternOf(segments)}`,
      segments,
      sample,
      run,
      calls: new Map(),
    };
    if (run === endpoint.run && !endpoint.calls.has(sample.callId)) endpoint.calls.set(sample.callId, sample);
    this.#byKey.set(key, endpoint);
    if (isLearned && !this.#learned.includes(endpoint)) this.#learned.push(endpoint);
  }
}

type Keyed = Pick<Endpoint, "owner" | "method" | "operation">;

function nameOf({ service, host }: Owner): string {
  return service === undefined || service === TARGET ? "" : host ?? service;
}

/** A route ignores letter case and a slash at the end, so an endpoint has to as well. */
function keyOf({ owner, method, operation }: Keyed, segments: readonly Segment[]): string {
  return `${nameOf(owner)} ${method} ${templateOf(segments).toLowerCase().replace(/\/$/, "")} ${operation}`;
}

function loosened(segment: Segment, otherRun: ReadonlySet<string>): Segment {
  if (typeof segment !== "string" || segment === "" || otherRun.has(segment.toLowerCase())) return segment;
  const [stem, suffix] = splitSuffix(segment);
  return otherRun.has(stem.toLowerCase()) ? segment : { suffix: otherRun.has(suffix.toLowerCase()) ? suffix : "" };
}

function fits(known: Endpoint, request: Keyed, segments: readonly Segment[]): boolean {
  const placed = segments.map((segment, i) => {
    const wanted = known.segments[i];
    return typeof wanted === "object" && typeof segment === "string" && segment !== "" &&
        segment.endsWith(wanted.suffix)
      ? wanted
      : segment;
  });
  return keyOf(request, placed) === keyOf(known, known.segments);
}
