import { randomInt, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Draft } from "./config/read.ts";
import { DEFAULT_LANE_TTL_MS } from "./config/schema.ts";
import { Refused } from "./refused.ts";
import { describeRefusal, type Replica, type ReplicaParts } from "./replica.ts";
import { sha256 } from "./sha256.ts";
import { DEFAULT_LANE, type Head } from "./store/snapshot.ts";
import { MAX_LANES, Unreadable } from "./store/store.ts";

export interface Change {
  source: Head["source"];
  /** The versions that the change may follow, where the caller cares. 0 stands for a lane that does not exist. */
  follows?(version: number): boolean;
  /** Gives the new config. It is called with the lane's lock held, once the cheaper refusals are past. */
  read(current: Head | undefined): Draft | Promise<Draft>;
}

/** Changes rules and lanes: validate, build, commit, swap; all or nothing. */
export class Reloader {
  readonly #replica: Replica;
  readonly #parts: ReplicaParts;
  readonly #locked = new Set<string>();

  constructor(replica: Replica, parts: ReplicaParts) {
    this.#replica = replica;
    this.#parts = parts;
  }

  /** Resolves once every instance that can reach the store uses the new version. */
  async change(lane: string, { source, follows, read }: Change): Promise<{ head: Head; draft: Draft }> {
    const changed = await this.#holding(lane, async () => {
      const stored = await this.#stored(lane);
      const current = stored && !this.#hasExpired(stored) ? stored : undefined;
      if (follows && !follows(current?.version ?? 0)) {
        throw new Refused(412, `If-Match does not name the current version, which is ${current?.version ?? "none"}`);
      }
      const draft = await read(current);
      if (!stored) await this.#removeExpired();
      const head = this.#nextHead(lane, current, draft, source);
      await this.#commit(head, draft, stored).catch(async (error) => {
        // Another instance may have swept the expired lane away meanwhile, which is no conflict.
        if (!(error instanceof Refused) || !stored || current || await this.#stored(lane)) throw error;
        await this.#commit(head, draft, undefined);
      });
      return { draft, head };
    });
    await this.#outlastLeases();
    return changed;
  }

  /** Gives whether there was such a lane. */
  async remove(lane: string): Promise<boolean> {
    const existed = await this.#holding(lane, async () => {
      const stored = await this.#stored(lane);
      if (!stored) return false;
      if (await this.#parts.store.commit(lane, stored, undefined) !== "done") throw lostRace();
      await this.#replica.sync().catch(() => {});
      return !this.#hasExpired(stored);
    });
    await this.#outlastLeases();
    return existed;
  }

  /**
   * Loads the operator's own config, from the file or the library. At start-up a stored config wins unless the file has
   * changed since it was last loaded; later, a save wins unless it is what already runs.
   */
  async load(draft: Draft, source: "file" | "library"): Promise<Head | undefined> {
    const starting = this.#parts.active.current === undefined;
    const head = await this.#holding(DEFAULT_LANE, async () => {
      this.#parts.policy.trust(draft.config);
      for (let tries = 1;; tries++) {
        const stored = await this.#stored(DEFAULT_LANE, { again: true });
        const isLoaded = source === "file" && stored?.fileHash === sha256(draft.text);
        if (isLoaded && (starting || stored.source === "file")) return await this.#standIn(stored, draft);
        try {
          return await this.#commit(this.#nextHead(DEFAULT_LANE, stored, draft, source), draft, stored);
        } catch (error) {
          // Instances that share a file load it at the same moment, and one of them gets there first.
          if (!(error instanceof Refused) || tries === 5) throw error;
        }
      }
    });
    if (head && head.version > 1) await this.#outlastLeases();
    return head;
  }

  /** Runs the file's rules, marked stale, where the stored ones are refused and there are no earlier ones to keep. */
  async #standIn(stored: Head, draft: Draft): Promise<undefined> {
    if (this.#parts.active.current) return;
    this.#parts.log.warn(describeRefusal(DEFAULT_LANE, this.#replica.refusals.get(DEFAULT_LANE)!.error));
    this.#replica.swap(await this.#replica.prepare({ ...stored, id: randomUUID(), version: 0, source: "file" }, draft));
  }

  async #holding<T>(lane: string, work: () => Promise<T>): Promise<T> {
    if (this.#locked.has(lane)) throw new Refused(409, "another reload is under way; try again when it has finished");
    this.#locked.add(lane);
    try {
      return await work();
    } finally {
      this.#locked.delete(lane);
    }
  }

  async #stored(lane: string, { again = false } = {}): Promise<Head | undefined> {
    await this.#replica.sync({ again });
    const refusal = this.#replica.refusals.get(lane)?.error;
    if (refusal instanceof Unreadable) throw refusal;
    return this.#replica.heads.get(lane) as Head | undefined;
  }

  #nextHead(lane: string, current: Head | undefined, { config, text }: Draft, source: Head["source"]): Head {
    const at = this.#parts.now();
    return {
      id: randomUUID(),
      lane,
      epoch: current?.epoch ?? randomUUID(),
      version: (current?.version ?? 0) + 1,
      at,
      seed: config.seed ?? randomInt(1, 2 ** 32),
      source,
      expiresAt: lane === DEFAULT_LANE ? undefined : at + (config.ttlMs ?? DEFAULT_LANE_TTL_MS),
      fileHash: source === "file" ? sha256(text) : current?.fileHash,
    };
  }

  async #commit(head: Head, draft: Draft, previous: Head | undefined): Promise<Head> {
    const replica = this.#replica;
    return await replica.offering(await replica.prepare(head, draft), async () => {
      const result = await this.#parts.store.commit(head.lane, previous, { head, text: draft.text });
      if (result === "conflict") throw lostRace();
      if (result === "full") {
        throw new Refused(400, `there are already ${MAX_LANES} lanes, the limit; delete one first`);
      }
      // The change is stored, so it must be acknowledged. If the store fails now, the lease marks this instance stale.
      await replica.sync().catch((error) => {
        if (!this.#parts.active.current) throw error;
      });
      return head;
    });
  }

  async #removeExpired(): Promise<void> {
    const expired = [...this.#replica.heads.values()]
      .filter((head): head is Head =>
        !(head instanceof Unreadable) && this.#hasExpired(head) && !this.#locked.has(head.lane)
      );
    // A few at a time outpace the making of lanes, and keep one change from paying for all.
    for (const head of expired.slice(0, 10)) await this.#parts.store.commit(head.lane, head, undefined);
  }

  #hasExpired({ expiresAt = Infinity }: Head): boolean {
    return expiresAt <= this.#parts.now();
  }

  async #outlastLeases(): Promise<void> {
    // The margin covers a timer that fires a little early.
    if (this.#parts.store.leaseMs > 0) await sleep(this.#parts.store.leaseMs + 5);
  }
}

function lostRace(): Refused {
  return new Refused(409, "another instance changed these rules at the same moment; try again");
}
