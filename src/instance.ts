import { randomUUID } from "node:crypto";
import type { Active } from "./engine/lanes/lanes.ts";
import type { Health } from "./base/api.ts";
import { atMost } from "./base/deadline.ts";
import type { Log } from "./base/log.ts";
import { Notices } from "./base/notices.ts";
import { Policy } from "./rules/config/policy.ts";
import type { Config } from "./rules/config/schema.ts";
import { laneWarnings, serviceChanges, unprobedWarnings, warningsFor } from "./rules/config/warnings.ts";
import type { OwnAddresses } from "./net/http/own_addresses.ts";
import type { Observer } from "./engine/journal/observer.ts";
import { Originals } from "./engine/journal/originals.ts";
import { Changes } from "./engine/lanes/changes.ts";
import { Lanes } from "./engine/lanes/lanes.ts";
import type { RulesFile } from "./engine/lanes/rules_file.ts";
import type { Exchange, ProxyParts } from "./engine/proxy/exchange.ts";
import { FailureHold } from "./engine/proxy/failure_hold.ts";
import { OpenRequests } from "./engine/proxy/open_requests.ts";
import { OtherHosts } from "./engine/proxy/other_hosts.ts";
import { MemoryStore } from "./engine/store/memory_store.ts";
import { Recorder } from "./engine/store/recorder.ts";
import type { Snapshot } from "./engine/snapshot.ts";
import { DEFAULT_LANE } from "./base/default_lane.ts";
import type { Store } from "./engine/store/store.ts";
import { Metrics } from "./engine/telemetry/metrics.ts";
import { requestLog } from "./engine/telemetry/request_log.ts";
import { Tracers } from "./engine/telemetry/tracers.ts";
import { Certificates } from "./net/tls/certificates.ts";
import { createTransports, type Transports } from "./engine/transports/list.ts";
import { Verdicts } from "./engine/verdict/verdicts.ts";

export interface InstanceOptions {
  listener: Health["listener"];
  log: Log;
  active?: Active;
  store?: Store;
  policy?: Policy;
  certificates?: Certificates;
  notices?: Notices;
  /** The clock of time windows, rate limits and lane expiry. */
  now?(): number;
  originOf?: ProxyParts["originOf"];
}

/** One proxy's parts, wired together. It serves nothing until a first change has given it rules. */
export class Instance implements ProxyParts {
  readonly id: string = randomUUID().slice(0, 8);
  readonly listener: Health["listener"];
  readonly log: Log;
  readonly store: Store;
  readonly policy: Policy;
  readonly certificates: Certificates;
  readonly addresses: OwnAddresses;
  readonly otherHosts: OtherHosts;
  readonly notices: Notices;
  readonly now: () => number;
  readonly originOf: ProxyParts["originOf"];
  readonly lanes: Lanes;
  readonly changes: Changes;
  readonly transports: Transports;
  readonly verdicts: Verdicts;
  readonly observers: Observer<Exchange>[];
  readonly metrics: Metrics = new Metrics();
  readonly open: OpenRequests = new OpenRequests();
  readonly originals: Originals = new Originals();
  /** How much of each body is captured where no config says. */
  bodyBytes = 0;
  readonly failureHold: FailureHold = new FailureHold();
  readonly detached: Set<Promise<unknown>> = new Set();
  /** Aborted when shutdown begins, to end the event streams that would otherwise hold it up. */
  readonly stopping: AbortController = new AbortController();
  /** The port that traffic comes in on, once it is bound. */
  port?: number;
  /** By service: the port that it listens on, and the one that its config named at start-up. */
  readonly servicePorts: Map<string, { port: number; configured: number | undefined }> = new Map();
  /** The port that the start-up config named, which a flag may have overridden. */
  configuredPort?: number;
  /** The config file, where the rules came from one that may be written. */
  file?: RulesFile;
  /** What is wrong with how it was set up, for `health` to tell. */
  readonly problems: string[] = [];
  readonly #tracers: Tracers;

  constructor(options: InstanceOptions) {
    const { listener, log, active = {}, store = new MemoryStore(), policy = new Policy(), now = Date.now } = options;
    this.listener = listener;
    this.log = log;
    this.store = store;
    this.policy = policy;
    this.certificates = options.certificates ?? new Certificates();
    this.addresses = policy.addresses;
    this.otherHosts = new OtherHosts(policy.addresses);
    this.notices = options.notices ?? new Notices(log.warn);
    this.now = now;
    this.originOf = options.originOf;
    const tracers = this.#tracers = new Tracers(log.warn);
    const verdicts = this.verdicts = new Verdicts(store.traffic, (lane) => {
      const snapshot = this.lanes.find(lane);
      return snapshot && this.lanes.verdictRulesOf(snapshot);
    });
    const parts = { active, store, policy, log, now, tracers, onNewLog: verdicts.follow.bind(verdicts) };
    const { metrics, reloadWarnings } = this;
    const lanes = this.lanes = new Lanes(parts);
    lanes.onSwap.push(({ services }) => this.otherHosts.closeIntercepted(services));
    this.changes = new Changes({ ...parts, lanes, metrics, reloadWarnings });
    this.transports = createTransports(listener);
    this.observers = [
      new Recorder(store.traffic),
      ...store.kind === "memory" ? [] : [this.originals],
      this.open,
      verdicts,
      metrics,
      tracers,
      ...log.event ? [requestLog(log.event)] : [],
    ];
  }

  bodyBytesFor({ config }: Snapshot): number {
    return (config.capture ?? this.lanes.default.config.capture)?.bodyBytes ?? this.bodyBytes;
  }

  /** What is valid in a config, but will not do here what it seems to say. */
  warningsFor(config: Config): string[] {
    return [...warningsFor(config, this.listener), ...this.originOf ? [] : unprobedWarnings(config)];
  }

  /** What is valid in a config, but will not do what it seems to say if it replaces the one that is running. */
  readonly reloadWarnings = (config: Config, lane: string, running: Config): string[] => {
    const { port } = config;
    const isSame = !port || port === this.port || port === this.configuredPort;
    const warnings = [
      ...lane === DEFAULT_LANE ? serviceChanges(config, running, this.servicePorts) : laneWarnings(config, running),
      ...this.warningsFor(config),
    ];
    return isSame ? warnings : [`port ${port} is ignored: a change of port needs a restart`, ...warnings];
  };

  /** Takes a second at most for what is under way, and then `flushMs` at most to store it. */
  async close(flushMs = 3000): Promise<void> {
    this.stopping.abort();
    this.lanes.close();
    const settled = async (): Promise<void> => {
      while (this.detached.size > 0) await Promise.allSettled(this.detached);
    };
    await atMost(1000, Promise.all([settled(), this.verdicts.close()]));
    for (const transport of Object.values(this.transports)) transport.close();
    await Promise.all([this.store.close(flushMs), atMost(Math.min(2000, flushMs), this.#tracers.flush())]);
  }
}
