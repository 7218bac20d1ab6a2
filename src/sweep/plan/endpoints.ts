import { patternOf, type Segment, splitSuffix, templateOf } from "../../base/shared/path_segments.ts";
import { TARGET } from "../../rules/conditions/service.ts";
import type { ServicesOptions } from "../../rules/config/service_schema.ts";
import { pathOf } from "../../net/http/request_target.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { matchablePath, parsePattern, type Pattern } from "../../rules/matching/pattern.ts";
import { RouteIndex } from "../../rules/matching/route_index.ts";
import { Secrets } from "../secrets.ts";
import { groupedSegments } from "./groups.ts";
import { TCP } from "../../base/shared/tcp_url.ts";

/** Whose an endpoint is, as the conditions that pick its requests out. A config with no services needs none. */
export interface Owner {
  readonly service?: string;
  /** Only where its service covers several. */
  readonly host?: string;
}

export interface Endpoint {
  /** `GET /users/:id`, `payments POST /graphql Pay`, or `TCP db` for all of a TCP service. */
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
  /** The paths that it was seen with. */
  readonly paths: Set<string>;
}

/** Tests for the endpoints on a route, or the one with an id. Throws if `key` could be neither. */
export function matcherFor(key: string): (endpoint: Endpoint) => boolean {
  const router = new RouteIndex<true>();
  const namesOwner = /^\S+ [A-Z-]+ \/|^TCP [^/]/.test(key);
  if (!namesOwner) router.add(parsePattern(key), true);
  return ({ id, method, paths }) => id === key || [...paths].some((path) => router.all(method, path).length > 0);
}

/** Groups requests into endpoints. */
export class Endpoints {
  readonly #byKey = new Map<string, Endpoint>();
  /** Endpoints with an id that does not look like one, and so is known only by its place. */
  readonly #learned: Endpoint[] = [];
  readonly #found = new WeakMap<TrafficRecord, Endpoint>();
  readonly #services: ServicesOptions | undefined;
  readonly #groups: readonly Pattern[];
  readonly #secrets: Secrets;
  /** Services with a host that only one clean run called. No rule can aim at its generated name, such as a bucket's. */
  #unsteady?: Set<string | null>;

  constructor(services?: ServicesOptions, groups: readonly Pattern[] = [], secrets: Secrets = new Secrets()) {
    this.#secrets = secrets;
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
    const segments = groupedSegments(record, this.#groups, this.#secrets);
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
        const plain = groupedSegments(record, this.#groups, this.#secrets);
        return { record, plain, loose: plain.map((segment) => loosened(segment, words[1 - i])) };
      })
    );
    const keys = shapes.map((run) => new Set(run.map(({ record, loose }) => keyOf(this.#keyed(record), loose))));
    const all = new Set([...this.#byKey.keys(), ...keys[0], ...keys[1]]);
    const before = this.#byKey.size;
    for (const [i, run] of shapes.entries()) {
      for (const { record, plain, loose } of run) {
        const isInBoth = keys[1 - i].has(keyOf(this.#keyed(record), loose));
        if (!isInBoth && inBoth) continue;
        const endpoint = this.#add(record, isInBoth ? loose : plain, all);
        const isLearned = isInBoth && templateOf(loose) !== templateOf(plain);
        if (isLearned && !this.#learned.includes(endpoint)) this.#learned.push(endpoint);
      }
    }
    return this.all.slice(before);
  }

  /** The hosts that one wildcard covers are different APIs. */
  #keyed({ method, protocol, operation, effect, service, host, intercepted }: TrafficRecord): Keyed {
    if (protocol === TCP) return { owner: { service: service! }, method: TCP, operation: null, write: true };
    const isApart = service !== null && this.#services?.[service].host?.includes("*") && !this.#unsteady?.has(service);
    // No `when.service` holds for a server that was discovered.
    const isNamed = this.#services && (service !== null || !intercepted);
    const owner = isNamed ? { service: service ?? TARGET, host: isApart ? host! : undefined } : {};
    return { owner, method, operation, write: effect !== "read" };
  }

  /** `keys` are those of all endpoints, among which a query may have the name of a mutation. */
  #add(sample: TrafficRecord, segments: Segment[], keys: ReadonlySet<string>): Endpoint {
    const keyed = this.#keyed(sample);
    const { owner, method, operation, write } = keyed;
    const [key, twinKey] = [keyOf(keyed, segments), keyOf({ ...keyed, write: !write }, segments)];
    const route = method === TCP ? "" : templateOf(segments);
    const words = method === TCP
      ? `${TCP} ${owner.service}`
      : [nameOf(owner), method, route, operation?.replace(/\s+/g, "_")].filter(Boolean).join(" ");
    const isNameTaken = write ? keys.has(twinKey) : this.#byKey.get(twinKey)?.id === words;
    const endpoint = this.#byKey.get(key) ?? {
      ...keyed,
      id: isNameTaken ? `${words}${operation ? "" : " "}(${write ? "write" : "read"})` : words,
      route,
      routeKey: routeKeyOf(sample, segments),
      segments,
      sample,
      paths: new Set<string>(),
    };
    if (method !== TCP) endpoint.paths.add(pathOf(sample.url));
    this.#byKey.set(key, endpoint);
    return endpoint;
  }
}

/** A path that no route can spell gets the route of all paths, and is then picked out by its place. */
function routeKeyOf({ method, url }: TrafficRecord, segments: readonly Segment[]): string {
  const key = `${method} ${patternOf(segments)}`;
  try {
    if (parsePattern(key).match(matchablePath(pathOf(url)))) return key;
  } catch {
    // It cannot be spelt.
  }
  return `${method} /*`;
}

type Keyed = Pick<Endpoint, "owner" | "method" | "operation" | "write">;

function nameOf({ service, host }: Owner): string {
  return service === undefined || service === TARGET ? "" : host ?? service;
}

/** A route ignores letter case and a slash at the end, so an endpoint has to as well. */
function keyOf({ owner, method, operation, write }: Keyed, segments: readonly Segment[]): string {
  return `${nameOf(owner)} ${method} ${templateOf(segments).toLowerCase().replace(/\/$/, "")} ${operation} ${write}`;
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
