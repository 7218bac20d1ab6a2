import type { TrafficRecord } from "../../engine/journal/record.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { TARGET } from "../../rules/conditions/service.ts";
import { matchablePath, parsePattern } from "../../rules/matching/pattern.ts";
import { RouteIndex } from "../../rules/matching/route_index.ts";
import { wildcard } from "../../rules/schema/wildcard.ts";
import { sitesOf } from "./callers.ts";
import type { Endpoint, Owner } from "./endpoints.ts";
import type { Aimed } from "./trial.ts";

export interface Conditions {
  service?: string;
  host?: string[];
  method: string;
  operation?: string;
  site?: string;
  skip?: number;
  first?: number;
}

/** The routes and conditions by which a config's rules land on some calls, and not on their neighbours. */
export class TrialMatcher {
  readonly routeKeys: readonly string[];
  readonly matching?: "most-specific";
  readonly #router = new RouteIndex<string>();

  constructor(targets: readonly Endpoint[], known: readonly Endpoint[]) {
    // A route with no rules keeps /users/me from being taken for /users/:id.
    const shields = known.filter((other) =>
      targets.some((target) => catches(target, other) && !catches(other, target))
    );
    this.routeKeys = [...new Set([...shields, ...targets].map(({ routeKey }) => routeKey))];
    this.matching = shields.length > 0 ? "most-specific" : undefined;
    for (const key of this.routeKeys) this.#router.add(parsePattern(key), key);
  }

  /**
   * The rule skips as many of the test's requests as it would have matched before the call: the caller's earlier ones, and
   * some of its neighbours', since no condition tells an operation from a batch that holds it, or asks for no operation.
   */
  conditionsFor({ call: { endpoint, sites }, fault, before, copies = 1 }: Aimed): Conditions {
    const { owner, method, operation } = endpoint;
    const lasts = fault.course === "lasts";
    // A fault that lasts has to meet the retries too, from whatever line they come.
    const site = sites.length === 0 ? undefined : lasts ? "*" : sites.at(-1);
    const isAt = (record: TrafficRecord): boolean => site === undefined || sitesOf(record).some(wildcard(site));
    // With no port, a condition would hold for the host's other ports too.
    const host = owner.host?.match(/:\d+$/) ? [owner.host] : owner.host && [`${owner.host}:80`, `${owner.host}:443`];
    return {
      service: owner.service,
      host: host || undefined,
      method,
      operation: operation ?? undefined,
      site,
      skip: before.filter((record) => isAt(record) && this.#counts(endpoint, record)).length || undefined,
      first: lasts ? undefined : copies,
    };
  }

  #counts({ owner, method, operation, routeKey }: Endpoint, record: TrafficRecord): boolean {
    if (record.method !== method || !isFor(owner, record)) return false;
    const names = record.operation === null ? [] : [record.operation, ...record.operation.split(",")];
    if (operation !== null && !names.some(wildcard(operation))) return false;
    return this.#router[this.matching ? "best" : "all"](method, pathOf(record.url))
      .some(({ value }) => value === routeKey);
  }
}

function isFor({ service, host }: Owner, record: TrafficRecord): boolean {
  return (service === undefined || service === (record.service ?? TARGET)) && (host ?? record.host) === record.host;
}

function catches(wider: Endpoint, { method, sample }: Endpoint): boolean {
  return method === wider.method && isFor(wider.owner, sample) &&
    parsePattern(wider.routeKey).match(matchablePath(pathOf(sample.url))) !== undefined;
}
