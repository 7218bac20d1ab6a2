import { grpcStatusName } from "../../base/shared/grpc_status.ts";
import type { Observed, Observer } from "../journal/observer.ts";
import type { FaultResult, TrafficRecord } from "../journal/record.ts";

const BUCKET_SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, Infinity];

/**
 * This instance's counts, in the Prometheus text format. Label values are names of outcomes, faults and statuses, so they
 * are few and need no escaping. The counts are plain numbers because a client library would hash labels on every request.
 */
export class Metrics implements Observer {
  readonly #requests = new Map<string, number>();
  readonly #grpcCalls = new Map<string, number>();
  readonly #faults = new Map<string, number>();
  readonly #reloads = new Map([["ok", 0], ["refused", 0]]);
  readonly #buckets = new Float64Array(BUCKET_SECONDS.length);
  #seconds = 0;

  onEnd(_: Observed, { outcome, grpcStatus, durationMs }: TrafficRecord): void {
    increment(this.#requests, outcome);
    if (grpcStatus !== null) increment(this.#grpcCalls, grpcStatusName(grpcStatus));
    const seconds = durationMs / 1000;
    let bucket = 0;
    while (seconds > BUCKET_SECONDS[bucket]) bucket++;
    this.#buckets[bucket]++;
    this.#seconds += seconds;
  }

  onFault(_: Observed, { fault }: FaultResult): void {
    increment(this.#faults, fault);
  }

  reload(ok: boolean): void {
    increment(this.#reloads, ok ? "ok" : "refused");
  }

  text(gauges: { version: number; lanes: number }): string {
    const labelled = (label: string, counts: Map<string, number>): string[] =>
      [...counts].map(([value, count]) => `{${label}="${value}"} ${count}`);
    let count = 0;
    const buckets = BUCKET_SECONDS.map((limit, i) =>
      `_bucket{le="${limit === Infinity ? "+Inf" : limit}"} ${count += this.#buckets[i]}`
    );
    return [
      family("requests_total", "counter", "Proxied requests, by outcome.", labelled("outcome", this.#requests)),
      family("grpc_calls_total", "counter", "gRPC calls that ended in a status.", labelled("status", this.#grpcCalls)),
      family("faults_total", "counter", "Faults that fired.", labelled("fault", this.#faults)),
      family("request_duration_seconds", "histogram", "From a request's arrival to the end of its response.", [
        ...buckets,
        `_sum ${this.#seconds}`,
        `_count ${count}`,
      ]),
      family("reloads_total", "counter", "Attempts to change rules or a lane.", labelled("result", this.#reloads)),
      family("config_version", "gauge", "The version of the default rules.", [` ${gauges.version}`]),
      family("lanes", "gauge", "Lanes that have not expired.", [` ${gauges.lanes}`]),
    ].join("");
  }
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function family(suffix: string, type: string, help: string, samples: string[]): string {
  const name = `chaos_edge_${suffix}`;
  return [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...samples.map((sample) => name + sample), ""].join("\n");
}
