import type { Log } from "../../base/log.ts";
import { Queue } from "../../base/queue.ts";
import { ConfigError } from "../../rules/config/error.ts";
import type { Policy } from "../../rules/config/policy.ts";
import { readConfig } from "../../rules/config/read.ts";
import { Journal, type LaneLog } from "../journal/journal.ts";
import { USUAL_VERDICT, type VerdictRules } from "../../rules/rule_set/verdict_rules.ts";
import { Lease } from "../store/lease.ts";
import { sameVersion, type Snapshot, type VersionInfo } from "../snapshot.ts";
import { DEFAULT_LANE } from "../../base/default_lane.ts";
import { type Committed, MissingText, type Store, Unreadable } from "../store/store.ts";
import type { Tracers } from "../telemetry/tracers.ts";
import { build, type Built } from "./build.ts";

/** Holds the default rules that are in force. A reload swaps `current`; a request reads it once, on arrival. */
export interface Active {
  current?: Snapshot;
}

export interface LaneParts {
  active: Active;
  store: Store;
  policy: Policy;
  tracers: Tracers;
  log: Log;
  /** Called with each lane's log before anything is in it. */
  onNewLog(log: LaneLog): void;
  now(): number;
}

/** The rule sets in force: this instance's compiled copy of the store. Every swap happens here, in the store's order. */
export class Lanes {
  /** The store's current versions, as of the last `sync`. */
  stored: ReadonlyMap<string, VersionInfo | Unreadable> = new Map();
  /** Lanes whose current version this instance will not serve, and why. */
  readonly rejected = new Map<string, { error: Error; info: VersionInfo | Unreadable }>();
  /** Called with each snapshot as it comes into force. */
  readonly onSwap: ((snapshot: Snapshot) => void)[] = [];
  readonly #parts: LaneParts;
  readonly #named = new Map<string, Snapshot>();
  /** By lane: what `commit` is storing, so that a sync which finds it there does not build it again. */
  readonly #committing = new Map<string, Built>();
  readonly #journal = new Journal();
  readonly #syncs = new Queue();
  /** A sync that waits for its turn, and so will see whatever is stored by now. */
  #nextSync?: Promise<void>;
  readonly #lease?: Lease;

  constructor(parts: LaneParts) {
    const { store, log } = this.#parts = parts;
    const report = (trouble?: string): void =>
      log.warn(trouble ? `${trouble}; traffic goes on under the last known rules` : "the store is back");
    if (store.leaseMs > 0) this.#lease = new Lease(store.leaseMs, () => this.sync(), report);
  }

  get default(): Snapshot {
    return this.#parts.active.current!;
  }

  /** Why the store cannot be read, while it cannot. */
  get trouble(): string | undefined {
    return this.#lease?.trouble;
  }

  /** A lane that has not expired. */
  named(id: string): Snapshot | undefined {
    const snapshot = this.#named.get(id);
    return this.isLive(snapshot?.info) ? snapshot : undefined;
  }

  /** A lane, or the default rules. */
  find(lane: string): Snapshot | undefined {
    return lane === DEFAULT_LANE ? this.default : this.named(lane);
  }

  /** Every lane but the default. */
  list(): Snapshot[] {
    return [...this.#named.values()].filter(({ info }) => this.isLive(info));
  }

  isLive(info: VersionInfo | undefined): boolean {
    return info !== undefined && (info.expiresAt ?? Infinity) > this.#parts.now();
  }

  /** The upstream in force, which a lane may take from the default rules. */
  targetOf({ config }: Snapshot): string | null {
    return config.target ?? this.default.config.target ?? null;
  }

  /** How a lane's client is judged, which it too may take from the default rules. */
  verdictRulesOf(snapshot: Snapshot): VerdictRules {
    return snapshot.verdictRules ?? this.default.verdictRules ?? USUAL_VERDICT;
  }

  /** Gives a promise only when a shared store has to be asked whether the rules are still current. */
  fresh(): Promise<void> | undefined {
    return this.#lease?.fresh();
  }

  /** Whether a lane's rules may be outdated even after `fresh`. */
  isStale(lane: string): boolean {
    return this.#lease !== undefined && (this.#lease.trouble !== undefined || this.rejected.has(lane));
  }

  /** Swaps in whatever has changed in the store. `again` also retries what was rejected, after the policy has changed. */
  sync({ again = false } = {}): Promise<void> {
    if (again) return this.#syncs.add(() => this.#sync(true));
    return this.#nextSync ??= this.#syncs.add(() => {
      this.#nextSync = undefined;
      return this.#sync(false);
    });
  }

  /** Stores a lane's next version, or with none its removal, if `previous` is still current. Then swaps it in. */
  async commit(lane: string, previous: VersionInfo | undefined, next: Built | undefined): Promise<Committed> {
    const { active, store } = this.#parts;
    if (next) this.#committing.set(lane, next);
    try {
      const result = await store.commit(lane, previous, next && { info: next.info, text: next.text });
      if (result !== "done") return result;
      // What is committed must be acknowledged. If the store fails now, the lease marks this instance stale.
      await this.sync().catch((error) => {
        if (!active.current) throw error;
      });
      return result;
    } finally {
      this.#committing.delete(lane);
    }
  }

  swap(built: Built): void {
    const { lane, epoch, version, seed, source } = built.info;
    const before = this.#held(lane);
    const snapshot = { ...built, log: before?.info.epoch === epoch ? before.log : this.#newLog(built.info, before) };
    if (lane === DEFAULT_LANE) this.#parts.active.current = snapshot;
    else this.#named.set(lane, snapshot);
    for (const tell of this.onSwap) tell(snapshot);
    this.#parts.log.event?.("version", { lane: lane || undefined, version, source, seed });
  }

  close(): void {
    this.#lease?.close();
  }

  #held(lane: string): Snapshot | undefined {
    return lane === DEFAULT_LANE ? this.#parts.active.current : this.#named.get(lane);
  }

  async #sync(again: boolean): Promise<void> {
    const stored = await this.#parts.store.versions();
    if (stored === this.stored && !again) return;
    const changed: [string, VersionInfo | Unreadable][] = [];
    for (const [lane, info] of stored) {
      if (!(info instanceof Unreadable) && sameVersion(this.#held(lane)?.info, info)) this.rejected.delete(lane);
      else if (again || this.rejected.get(lane)?.info !== info) changed.push([lane, info]);
    }
    const loads = await Promise.allSettled(changed.map(([, info]) => this.#load(info)));
    for (const [i, load] of loads.entries()) {
      const [lane, info] = changed[i];
      if (load.status === "rejected") await this.#reject(lane, info, load.reason);
      else this.#accept(lane, load.value);
    }
    for (const lane of [...this.#named.keys(), ...this.rejected.keys()]) {
      if (!stored.has(lane)) this.#accept(lane, undefined);
    }
    this.stored = stored;
  }

  #accept(lane: string, built: Built | undefined): void {
    this.rejected.delete(lane);
    if (built) this.swap(built);
    else this.#endLane(lane);
  }

  async #reject(lane: string, info: VersionInfo | Unreadable, error: unknown): Promise<void> {
    if (!(error instanceof Unreadable || error instanceof ConfigError)) throw error;
    // Old rules under a lane's name would pass for the new ones.
    this.#endLane(lane);
    // The text of a lane that was deleted a moment ago is missing too.
    if (error instanceof MissingText) {
      const current = (await this.#parts.store.versions()).get(lane);
      if (!sameVersion(current as VersionInfo, info as VersionInfo)) return;
    }
    const isNews = this.rejected.get(lane)?.error.message !== error.message;
    if (isNews && this.#parts.active.current) this.#parts.log.warn(whyRejected(lane, error));
    this.rejected.set(lane, { error, info });
  }

  /** Gives nothing for a lane that has expired. */
  async #load(info: VersionInfo | Unreadable): Promise<Built | undefined> {
    if (info instanceof Unreadable) throw info;
    const own = this.#committing.get(info.lane);
    if (sameVersion(own?.info, info)) return own;
    if (!this.isLive(info)) return undefined;
    const { store, policy } = this.#parts;
    const reading = { lane: info.lane !== DEFAULT_LANE, objections: policy.toUntrusted };
    return await build(info, readConfig(await store.text(info), reading), this.#parts);
  }

  #newLog({ lane, epoch }: VersionInfo, before: Snapshot | undefined): LaneLog {
    if (lane !== DEFAULT_LANE) this.#endLane(lane);
    else if (before) this.#journal.close(before.log);
    const log = this.#journal.open(lane, epoch);
    this.#parts.onNewLog(log);
    return log;
  }

  #endLane(lane: string): void {
    const snapshot = this.#named.get(lane);
    if (!snapshot) return;
    this.#named.delete(lane);
    this.#journal.close(snapshot.log);
  }
}

export function whyRejected(lane: string, error: Error): string {
  if (error instanceof Unreadable) return error.message;
  return `this instance refuses the stored config${lane && ` of lane ${lane}`}: ${error.message}`;
}
