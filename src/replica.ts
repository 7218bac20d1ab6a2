import type { Active } from "./active.ts";
import { ConfigError } from "./config/error.ts";
import type { Policy } from "./config/policy.ts";
import { type Draft, readConfig } from "./config/read.ts";
import { Journal, type LaneLog } from "./journal/journal.ts";
import type { Tracers } from "./journal/tracers.ts";
import type { Log } from "./log.ts";
import { compile } from "./rules/compile.ts";
import { Dice } from "./rules/random.ts";
import { Tallies } from "./rules/tallies.ts";
import { Lease } from "./store/lease.ts";
import { DEFAULT_LANE, type Head, sameVersion, type Snapshot } from "./store/snapshot.ts";
import { type Store, Unreadable } from "./store/store.ts";
import { Turns } from "./turns.ts";
import { parseTarget } from "./upstream/call.ts";

export interface ReplicaParts {
  active: Active;
  store: Store;
  policy: Policy;
  tracers: Tracers;
  log: Log;
  now(): number;
}

/** A snapshot that lacks only its log, which it gets when it is swapped in. */
export type Prepared = Omit<Snapshot, "log">;

/** This instance's compiled copy of what the store holds. Every swap happens here, in the store's order. */
export class Replica {
  /** The store's current versions, as of the last `sync`. */
  heads: ReadonlyMap<string, Head | Unreadable> = new Map();
  /** Lanes whose current version this instance will not serve, and why. */
  readonly refusals = new Map<string, { error: Error; head: Head | Unreadable }>();
  /** Called with a lane's last snapshot, just before its journal goes. */
  onLaneEnd?: (snapshot: Snapshot) => void;
  readonly #parts: ReplicaParts;
  readonly #lanes = new Map<string, Snapshot>();
  readonly #prepared = new Set<Prepared>();
  readonly #journal = new Journal();
  readonly #syncs = new Turns();
  readonly #lease?: Lease;

  constructor(parts: ReplicaParts) {
    const { store, log } = this.#parts = parts;
    const report = (trouble?: string): void =>
      log.warn(trouble ? `${trouble}; traffic goes on under the last known rules` : "the store is back");
    if (store.leaseMs > 0) this.#lease = new Lease(store.leaseMs, () => this.sync(), report);
  }

  get current(): Snapshot {
    return this.#parts.active.current!;
  }

  /** Why the store cannot be read, while it cannot. */
  get trouble(): string | undefined {
    return this.#lease?.trouble;
  }

  lane(id: string): Snapshot | undefined {
    const snapshot = this.#lanes.get(id);
    return snapshot && snapshot.head.expiresAt! > this.#parts.now() ? snapshot : undefined;
  }

  /** A lane, or the default rules. */
  find(lane: string): Snapshot | undefined {
    return lane === DEFAULT_LANE ? this.current : this.lane(lane);
  }

  /** The upstream in force, which a lane may take from the default rules. */
  targetOf({ config }: Snapshot): string {
    return config.target ?? this.current.config.target!;
  }

  lanes({ expiredToo = false } = {}): Snapshot[] {
    return [...this.#lanes.values()].filter(({ head }) => expiredToo || this.lane(head.lane));
  }

  fresh(): Promise<void> | undefined {
    return this.#lease?.fresh();
  }

  isStale(lane: string): boolean {
    return this.#lease !== undefined && (this.#lease.trouble !== undefined || this.refusals.has(lane));
  }

  /** Builds a version, which evaluates its scripts. Throws `ConfigError` if a fault cannot be built. */
  async prepare(head: Head, { config, text }: Draft): Promise<Prepared> {
    const rules = compile(config, head.at);
    return {
      head,
      config,
      text,
      rules,
      target: config.target === undefined ? undefined : parseTarget(config.target),
      tracer: config.otel && await this.#parts.tracers.for(config.otel),
      counters: this.#parts.store.counters(head),
      dice: new Dice(head.seed),
      tallies: new Tallies(rules.rules.length),
    };
  }

  /** Lets `sync` use a version that this instance built, for as long as `commit` takes. */
  async offering<T>(prepared: Prepared, commit: () => Promise<T>): Promise<T> {
    this.#prepared.add(prepared);
    try {
      return await commit();
    } finally {
      this.#prepared.delete(prepared);
    }
  }

  /** Swaps in whatever has changed in the store. `again` also retries what was refused, after the policy has changed. */
  sync({ again = false } = {}): Promise<void> {
    return this.#syncs.take(async () => {
      const heads = await this.#parts.store.heads();
      if (heads === this.heads && !again) return;
      for (const [lane, head] of heads) {
        if (again || this.refusals.get(lane)?.head !== head) await this.#follow(lane, head);
      }
      for (const lane of [...this.#lanes.keys(), ...this.refusals.keys()]) {
        if (heads.has(lane)) continue;
        this.refusals.delete(lane);
        this.#endLane(lane);
      }
      this.heads = heads;
    });
  }

  swap(prepared: Prepared): void {
    const { lane, epoch, version, seed, source } = prepared.head;
    const before = this.#held(lane);
    const snapshot = { ...prepared, log: before?.head.epoch === epoch ? before.log : this.#newLog(lane, before) };
    if (lane === DEFAULT_LANE) this.#parts.active.current = snapshot;
    else this.#lanes.set(lane, snapshot);
    this.#parts.log.event?.("version", { lane: lane || undefined, version, source, seed });
  }

  close(): void {
    this.#lease?.close();
  }

  #held(lane: string): Snapshot | undefined {
    return lane === DEFAULT_LANE ? this.#parts.active.current : this.#lanes.get(lane);
  }

  async #follow(lane: string, head: Head | Unreadable): Promise<void> {
    try {
      if (head instanceof Unreadable) throw head;
      if (!sameVersion(this.#held(lane)?.head, head)) this.swap(await this.#build(head));
      this.refusals.delete(lane);
    } catch (error) {
      if (!(error instanceof Unreadable || error instanceof ConfigError)) throw error;
      const isNews = this.refusals.get(lane)?.error.message !== error.message;
      if (isNews && this.#parts.active.current) this.#parts.log.warn(describeRefusal(lane, error));
      this.refusals.set(lane, { error, head });
      // Old rules under a lane's name would pass for the new ones.
      this.#endLane(lane);
    }
  }

  async #build(head: Head): Promise<Prepared> {
    const offered = [...this.#prepared].find((prepared) => sameVersion(prepared.head, head));
    if (offered) return offered;
    const { store, policy } = this.#parts;
    const reading = { lane: head.lane !== DEFAULT_LANE, objections: policy.toUntrusted };
    return await this.prepare(head, readConfig(await store.text(head), reading));
  }

  #newLog(lane: string, before: Snapshot | undefined): LaneLog {
    if (lane !== DEFAULT_LANE) this.#endLane(lane);
    else if (before) this.#journal.close(before.log);
    return this.#journal.open();
  }

  #endLane(lane: string): void {
    const snapshot = this.#lanes.get(lane);
    if (!snapshot) return;
    this.onLaneEnd?.(snapshot);
    this.#lanes.delete(lane);
    this.#journal.close(snapshot.log);
  }
}

export function describeRefusal(lane: string, error: Error): string {
  if (error instanceof Unreadable) return error.message;
  return `this instance refuses the stored config${lane && ` of lane ${lane}`}: ${error.message}`;
}
