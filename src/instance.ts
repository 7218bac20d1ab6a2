import { randomUUID } from "node:crypto";
import type { Active } from "./active.ts";
import type { Health } from "./api.ts";
import { Policy } from "./config/policy.ts";
import { listRules, type PlacedRule } from "./config/rule_list.ts";
import type { Config } from "./config/schema.ts";
import { approximatedFaults, unreachableFaults } from "./config/warnings.ts";
import { atMost } from "./deadline.ts";
import { toEntry } from "./journal/entry.ts";
import { Metrics } from "./journal/metrics.ts";
import { shareHeaders, type TrafficRecord } from "./journal/record.ts";
import { Tracers } from "./journal/tracers.ts";
import type { Log } from "./log.ts";
import { Gathering } from "./proxy/gather.ts";
import type { Services } from "./proxy/services.ts";
import { Reloader } from "./reloader.ts";
import { Replica } from "./replica.ts";
import { MemoryStore } from "./store/memory_store.ts";
import type { Snapshot } from "./store/snapshot.ts";
import type { Store } from "./store/store.ts";
import type { Transport } from "./upstream/call.ts";
import { Demo } from "./upstream/demo.ts";
import { FetchTransport } from "./upstream/fetch_transport.ts";
import { SocketTransport } from "./upstream/socket_transport.ts";

export interface InstanceOptions {
  listener: Health["listener"];
  log: Log;
  active?: Active;
  store?: Store;
  policy?: Policy;
  /** The clock of time windows, rate limits and lane expiry. */
  now?(): number;
}

/** One proxy's parts, wired together. It serves nothing until `reloader.load` has given it rules. */
export class Instance implements Services {
  readonly id: string = randomUUID().slice(0, 8);
  readonly listener: Health["listener"];
  readonly log: Log;
  readonly store: Store;
  readonly policy: Policy;
  readonly now: () => number;
  readonly rules: Replica;
  readonly reloader: Reloader;
  readonly transport: Transport;
  readonly demo: Transport = new Demo();
  readonly metrics: Metrics = new Metrics();
  readonly gathering: Gathering = new Gathering();
  readonly detached: Set<Promise<unknown>> = new Set();
  /** Aborted when shutdown begins, to end the event streams that would otherwise hold it up. */
  readonly stopping: AbortController = new AbortController();
  /** The port that traffic comes in on, once it is bound. */
  port?: number;
  /** The port that the start-up config named, which a flag may have overridden. */
  configuredPort?: number;
  /** What is wrong with how it was set up, for `health` to tell. */
  readonly problems: string[] = [];
  readonly #tracers: Tracers;
  #lastRecord?: TrafficRecord;

  constructor(
    { listener, log, active = {}, store = new MemoryStore(), policy = new Policy(), now = Date.now }: InstanceOptions,
  ) {
    this.listener = listener;
    this.log = log;
    this.store = store;
    this.policy = policy;
    this.now = now;
    this.#tracers = new Tracers(log.warn);
    const parts = { active, store, policy, log, now, tracers: this.#tracers };
    this.rules = new Replica(parts);
    this.reloader = new Reloader(this.rules, parts);
    this.transport = listener === "socket" ? new SocketTransport() : new FetchTransport();
  }

  begin(snapshot: Snapshot): void {
    snapshot.tallies.request();
    this.store.traffic.watch?.(snapshot);
  }

  record(snapshot: Snapshot, record: TrafficRecord): void {
    if (this.#lastRecord) shareHeaders(record, this.#lastRecord);
    this.store.traffic.record(snapshot, this.#lastRecord = record);
    this.metrics.request(record);
    if (!this.log.event) return;
    const { lane, version, method, path, query, status, outcome, durationMs, faults } = toEntry(
      record,
      snapshot.head.lane,
    );
    const fired = faults.filter(({ skipped }) => !skipped).map(({ rule, fault }) => `${rule}:${fault}`).join(",");
    const url = query ? `${path}?${query}` : path;
    const fields = { method, path: url, status, outcome, duration_ms: durationMs, version };
    this.log.event("request", { ...fields, lane: lane ?? undefined, faults: fired || undefined });
  }

  approximated(rules: readonly PlacedRule[]): Health["approximated"] {
    return this.listener === "edge" ? approximatedFaults(rules) : [];
  }

  /** What is valid in a config, but will not do here what it seems to say. */
  warnings(config: Config): string[] {
    const rules = listRules(config);
    const warnings = unreachableFaults(rules);
    for (const { rule, fault } of this.approximated(rules)) {
      warnings.push(`${rule}: ${fault} is approximated, because the edge listener has no socket`);
    }
    if (this.listener === "edge" && !("Bun" in globalThis)) {
      for (const option of ["preserveHost", "insecure"] as const) {
        if (config.upstream?.[option]) warnings.push(`upstream.${option} has no effect on the edge listener`);
      }
    }
    return warnings;
  }

  /** The same, for a config that replaces one that is running. */
  reloadWarnings(config: Config): string[] {
    const { port } = config;
    const isSame = !port || port === this.port || port === this.configuredPort;
    return [...isSame ? [] : [`port ${port} is ignored: a change of port needs a restart`], ...this.warnings(config)];
  }

  async close(): Promise<void> {
    this.stopping.abort();
    this.rules.close();
    const settled = async (): Promise<void> => {
      while (this.detached.size > 0) await Promise.allSettled(this.detached);
    };
    await atMost(1000, settled());
    this.transport.close();
    await Promise.all([this.store.close(), atMost(2000, this.#tracers.flush())]);
  }
}
