import { randomUUID } from "node:crypto";
import type { Active } from "./engine/lanes/lanes.ts";
import type { Health, OpenPage } from "./base/api.ts";
import { atMost } from "./base/deadline.ts";
import type { Log } from "./base/log.ts";
import { Notices } from "./base/notices.ts";
import { Policy } from "./rules/config/policy.ts";
import type { Config } from "./rules/config/schema.ts";
import { laneWarnings, unprobedWarnings, warningsFor } from "./rules/config/warnings.ts";
import type { Overrides } from "./rules/config/overrides.ts";
import type { Draft } from "./rules/config/read.ts";
import type { Access } from "./net/http/access.ts";
import type { Observer } from "./engine/journal/observer.ts";
import { Originals } from "./engine/journal/originals.ts";
import { type Change, Changes } from "./engine/lanes/changes.ts";
import { Lanes } from "./engine/lanes/lanes.ts";
import { Losses } from "./engine/lanes/losses.ts";
import { RulesFile } from "./engine/lanes/rules_file.ts";
import type { Exchange, ProxyParts } from "./engine/proxy/exchange.ts";
import { FailureHold } from "./engine/proxy/failure_hold.ts";
import { OpenRequests } from "./engine/proxy/open_requests.ts";
import { OtherHosts } from "./engine/proxy/other_hosts.ts";
import { MemoryStore } from "./engine/store/memory_store.ts";
import { Recorder } from "./engine/store/recorder.ts";
import { Ports } from "./engine/ports.ts";
import { DEFAULT_LANE } from "./base/default_lane.ts";
import type { Store } from "./engine/store/store.ts";
import { Metrics } from "./engine/telemetry/metrics.ts";
import { requestLog } from "./engine/telemetry/request_log.ts";
import { Tracers } from "./engine/telemetry/tracers.ts";
import { Certificates } from "./net/tls/certificates.ts";
import { createTransports } from "./engine/transports/list.ts";
import { Verdicts } from "./engine/verdict/verdicts.ts";
import { TcpServices } from "./engine/proxy/tcp_services.ts";

export interface InstanceOptions {
  listener: Health["listener"];
  log: Log;
  active?: Active;
  store?: Store;
  policy?: Policy;
  certificates?: Certificates;
  notices?: Notices;
  /** What is wrong with how it was set up, for `health` to tell. */
  problems?: string[];
  /** The clock of time windows, rate limits and lane expiry. */
  now?(): number;
  originOf?: ProxyParts["originOf"];
  setAside?: ProxyParts["setAside"];
  ownProxyFor?: ProxyParts["ownProxyFor"];
  remote?: ProxyParts["remote"];
  tape?: ProxyParts["tape"];
  onGap?: ProxyParts["onGap"];
}

/** How much of each body is captured unasked, where nobody but this machine's user can read it. */
const PRIVATE_BODY_BYTES = 32 * 1024;

/** One proxy's parts, wired together. It serves nothing until a first change has given it rules. */
export class Instance {
  readonly id: string = randomUUID().slice(0, 8);
  readonly listener: Health["listener"];
  readonly log: Log;
  readonly store: Store;
  readonly policy: Policy;
  readonly certificates: Certificates;
  readonly problems: readonly string[];
  readonly ports: Ports = new Ports();
  readonly lanes: Lanes;
  readonly changes: Changes;
  readonly losses: Losses;
  /** What a proxied request needs, and nothing else does. */
  readonly proxy: ProxyParts;
  readonly observers: Observer<Exchange>[];
  readonly verdicts: Verdicts;
  readonly metrics: Metrics = new Metrics();
  readonly open: OpenRequests = new OpenRequests();
  readonly tcp: TcpServices;
  readonly originals: Originals = new Originals();
  readonly #tracers: Tracers;
  readonly #stopping = new AbortController();
  /** How much of each body is captured where no config says. */
  #bodyBytes = 0;
  #file?: RulesFile;

  constructor(options: InstanceOptions) {
    const { listener, log, active = {}, store = new MemoryStore(), policy = new Policy(), now = Date.now } = options;
    this.listener = listener;
    this.log = log;
    this.store = store;
    this.policy = policy;
    this.certificates = options.certificates ?? new Certificates();
    this.problems = options.problems ?? [];
    const tracers = this.#tracers = new Tracers(log.warn);
    const verdicts = this.verdicts = new Verdicts(store.traffic, (lane) => {
      const snapshot = this.lanes.find(lane);
      return snapshot && this.lanes.verdictRulesOf(snapshot);
    });
    const parts = { active, store, policy, log, now, tracers, onNewLog: verdicts.follow.bind(verdicts) };
    const lanes = this.lanes = new Lanes(parts);
    this.changes = new Changes({ ...parts, lanes, metrics: this.metrics, reloadWarnings: this.reloadWarnings });
    this.losses = new Losses(store, now());
    lanes.onSwap.push((snapshot) => snapshot.info.lane === DEFAULT_LANE && this.losses.follow(snapshot));
    this.observers = [
      new Recorder(store.traffic),
      ...store.kind === "memory" ? [] : [this.originals],
      this.open,
      verdicts,
      this.metrics,
      tracers,
      ...log.event ? [requestLog(log.event)] : [],
    ];
    this.proxy = {
      lanes,
      transports: createTransports(listener),
      observers: this.observers,
      failureHold: new FailureHold(),
      ports: this.ports,
      addresses: policy.addresses,
      otherHosts: new OtherHosts(policy.addresses),
      notices: options.notices ?? new Notices(log.warn),
      detached: new Set(),
      bodyBytesFor: ({ config }) => (config.capture ?? lanes.default.config.capture)?.bodyBytes ?? this.#bodyBytes,
      now,
      originOf: options.originOf,
      setAside: options.setAside,
      ownProxyFor: options.ownProxyFor,
      remote: options.remote,
      tape: options.tape,
      onGap: options.onGap,
    };
    lanes.onSwap.push(({ services }) => this.proxy.otherHosts.closeIntercepted(services));
    this.tcp = new TcpServices(this.proxy);
    lanes.onSwap.push(({ info, services }) => info.lane === DEFAULT_LANE && this.tcp.follow(services));
  }

  /** Aborts when shutdown begins, to end the event streams that would otherwise hold it up. */
  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  /** The config file, where the rules came from one that may be written. */
  get file(): RulesFile | undefined {
    return this.#file;
  }

  /** Gives it its first rules. */
  async start(
    draft: Draft,
    { loopback, token, needsToken }: Access,
    how: Pick<Change, "source" | "joins">,
  ): Promise<void> {
    if (loopback && !token && !needsToken && this.store.kind === "memory") this.#bodyBytes = PRIVATE_BODY_BYTES;
    this.losses.startedWith(draft.text);
    await this.changes.apply({ ...how, lane: DEFAULT_LANE, read: () => draft });
  }

  /** What is under way in a lane. A TCP connection is in none. */
  openPage(lane: string, limit?: number): OpenPage {
    return { ...this.open.page(lane, limit), connections: lane === DEFAULT_LANE ? this.tcp.connections : undefined };
  }

  /** `loaded` is what the file gave under these overrides. */
  keepRulesIn(path: string, overrides: Overrides, loaded: string): RulesFile {
    return this.#file = new RulesFile(path, overrides, loaded, this.changes);
  }

  /** What is valid in a config, but will not do here what it seems to say. */
  warningsFor(config: Config): string[] {
    return [...warningsFor(config, this.listener), ...this.proxy.originOf ? [] : unprobedWarnings(config)];
  }

  /** The same, for a config that is to replace the one that is running. */
  readonly reloadWarnings = (config: Config, lane: string, running: Config): string[] => [
    ...this.ports.mainChange(config),
    ...lane === DEFAULT_LANE
      ? [...this.ports.serviceChanges(config, running), ...this.#lanesStoppedBy(config)]
      : laneWarnings(config, running),
    ...this.warningsFor(config),
  ];

  /** The lanes' rules that would no longer fire, since these default rules lack their service. */
  #lanesStoppedBy(next: Config): string[] {
    return this.lanes.list().flatMap(({ config, info }) =>
      laneWarnings(config, next).map((warning) => `in the lane ${info.lane}, ${warning}`)
    ).slice(0, 20);
  }

  beginStopping(): void {
    this.#stopping.abort();
  }

  /** Takes a second at most for what is under way, and then `flushMs` at most to store it. */
  async close(flushMs = 3000): Promise<void> {
    const { detached, transports } = this.proxy;
    this.beginStopping();
    this.lanes.close();
    const settled = async (): Promise<void> => {
      while (detached.size > 0) await Promise.allSettled(detached);
    };
    await atMost(1000, Promise.all([settled(), this.verdicts.close()]));
    for (const transport of Object.values(transports)) transport.close();
    await Promise.all([this.store.close(flushMs), atMost(Math.min(2000, flushMs), this.#tracers.flush())]);
  }
}
