import { randomInt, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../base/hash.ts";
import { Queue } from "../../base/queue.ts";
import { type Draft, UnreadFile } from "../../rules/config/read.ts";
import { type Config, DEFAULT_LANE_TTL_MS } from "../../rules/config/schema.ts";
import { Refused } from "../../net/http/refused.ts";
import { isFromOperator, sameVersion, type VersionInfo } from "../snapshot.ts";
import { DEFAULT_LANE } from "../../base/default_lane.ts";
import { MAX_LANES, MissingText, StoreDown, Unreadable } from "../store/store.ts";
import type { Metrics } from "../telemetry/metrics.ts";
import { build } from "./build.ts";
import { type LaneParts, type Lanes, whyRejected } from "./lanes.ts";

/** How often a change is tried, where losing a race is no reason to refuse it. */
const TRIES = 5;

export interface Change {
  lane: string;
  source: VersionInfo["source"];
  /** Refuses what is not worth taking the lane's lock for. */
  admit?(): void;
  /** The versions that the change may follow, where the caller cares. 0 stands for a lane that does not exist. */
  follows?(version: number): boolean;
  /** Parses and validates the new config. */
  read(current: VersionInfo | undefined): Draft | Promise<Draft>;
  /** At start-up: leaves stored rules in force, whatever the file says. */
  joins?: boolean;
}

export interface Changed {
  draft: Draft;
  /** The new version; none if the file was already loaded. */
  info?: VersionInfo;
  warnings: string[];
}

interface ChangeParts extends LaneParts {
  lanes: Lanes;
  metrics: Metrics;
  reloadWarnings(config: Config, lane: string, running: Config): string[];
}

/** The one way in which rules and lanes change, from HTTP, the file or the library: all or nothing, and reported once. */
export class Changes {
  readonly #parts: ChangeParts;
  readonly #locked = new Set<string>();
  readonly #restarts = new Queue();

  constructor(parts: ChangeParts) {
    this.#parts = parts;
  }

  /** Resolves once every instance that can reach the store uses the new version. */
  async apply(change: Change): Promise<Changed> {
    const { active, log, metrics, reloadWarnings } = this.#parts;
    const before = active.current?.config;
    const isReload = before !== undefined;
    try {
      change.admit?.();
      const { draft, info } = await this.#holding(change.lane, () => this.#carryOut(change, isReload));
      if (info && (isReload || info.version > 1)) await this.#outlastLeases();
      if (info && isReload) metrics.reload(true);
      return { draft, info, warnings: isReload ? reloadWarnings(draft.config, change.lane, before) : [] };
    } catch (error) {
      // A save that could not get its turn is tried again.
      if (!isReload || change.source === "file" && isTemporary(error)) throw error;
      metrics.reload(false);
      log.event?.("refused", { lane: change.lane || undefined, kind: (error as Error).constructor.name });
      throw error;
    }
  }

  /** Builds a lane's version again, which restarts every count, draw and time window. Gives nothing if there is no such lane. */
  async restart(lane: string): Promise<VersionInfo | undefined> {
    const { lanes, now } = this.#parts;
    // Tests that share a lane may reset it at the same moment, so resets queue and are not refused.
    const restarted = await this.#restarts.add(() =>
      this.#holding(lane, async () => {
        for (let tries = 1; tries <= TRIES; tries++) {
          const stored = await this.#stored(lane);
          const running = lanes.find(lane);
          if (!stored || !running) return undefined;
          if (!sameVersion(running.info, stored)) throw new Refused(409, "this instance cannot run the stored rules");
          const info = { ...stored, id: randomUUID(), resets: (stored.resets ?? 0) + 1, resetAt: now() };
          if (await lanes.commit(lane, stored, await build(info, running, this.#parts)) === "done") return info;
        }
        throw lostRace();
      })
    );
    await this.#outlastLeases();
    return restarted;
  }

  /**
   * Stores that the file holds rules which were saved to it, for as long as it `isUnedited`. The next start, of any
   * instance, would otherwise take it for an edit and load it. The version stays the same, and so do its counts.
   */
  async fileSaved(text: string, isUnedited: () => boolean): Promise<void> {
    const { lanes, store } = this.#parts;
    const fileHash = sha256(text);
    for (let tries = 1; tries <= TRIES; tries++) {
      const stored = await this.#stored(DEFAULT_LANE);
      if (!stored || stored.fileHash === fileHash || !isUnedited()) return;
      const next = { info: { ...stored, fileHash }, text: await store.text(stored) };
      if (await store.commit(DEFAULT_LANE, stored, next) === "done") return await lanes.sync();
    }
    throw lostRace();
  }

  /** Whether this is the file that was last loaded or saved, by any instance. */
  isFileLoaded(text: string): boolean {
    return (this.#parts.lanes.stored.get(DEFAULT_LANE) as VersionInfo | undefined)?.fileHash === sha256(text);
  }

  /** Gives whether there was such a lane. */
  async remove(lane: string): Promise<boolean> {
    const existed = await this.#holding(lane, async () => {
      const stored = await this.#stored(lane);
      if (!stored) return false;
      if (await this.#parts.lanes.commit(lane, stored, undefined) !== "done") throw lostRace();
      return this.#parts.lanes.isLive(stored);
    });
    await this.#outlastLeases();
    return existed;
  }

  async #carryOut(change: Change, isReload: boolean): Promise<Omit<Changed, "warnings">> {
    const { lane, source, follows, read } = change;
    const { lanes, policy } = this.#parts;
    const isOperators = isFromOperator(change);
    let stored = isOperators ? undefined : await this.#stored(lane);
    const current = lanes.isLive(stored) ? stored : undefined;
    if (follows && !follows(current?.version ?? 0)) throw wrongVersion(current?.version);

    // Parse and validate. What the operator's own config does is then allowed to the stored ones too.
    const draft = await read(current);
    if (isOperators) {
      policy.trust(draft.config);
      stored = await this.#stored(lane, { again: true });
    }

    for (let tries = 1;; tries++) {
      const hasText = !(lanes.rejected.get(lane)?.error instanceof MissingText);
      if (stored && hasText && storedWins(stored, draft, change, isReload)) return await this.#keep(stored, draft);
      if (!stored) await this.#removeExpired();

      // Build.
      const info = this.#nextVersion(lane, stored, draft, source);
      const built = await build(info, draft, this.#parts);

      // Commit, and swap.
      const result = await lanes.commit(lane, stored, built);
      if (result === "done") return { draft, info };
      if (result === "full") {
        throw new Refused(400, `there are already ${MAX_LANES} lanes, the limit; delete one first`);
      }

      // Instances that share a file load it at the same moment, and another may just have removed an expired lane.
      stored = await this.#stored(lane);
      const wasOnlySaved = current !== undefined && sameVersion(stored, current);
      if (tries === TRIES || !isOperators && !wasOnlySaved && (current || stored)) throw lostRace();
    }
  }

  /** Keeps the stored rules. If this instance rejects them and has no others, it runs the file's, marked as stale. */
  async #keep(stored: VersionInfo, draft: Draft): Promise<{ draft: Draft }> {
    const { active, lanes, log } = this.#parts;
    if (!active.current) {
      log.warn(whyRejected(DEFAULT_LANE, lanes.rejected.get(DEFAULT_LANE)!.error));
      lanes.swap(await build({ ...stored, id: randomUUID(), version: 0, source: "file" }, draft, this.#parts));
    }
    return { draft };
  }

  #nextVersion(lane: string, stored: VersionInfo | undefined, draft: Draft, source: Change["source"]): VersionInfo {
    const current = this.#parts.lanes.isLive(stored) ? stored : undefined;
    const at = this.#parts.now();
    return {
      id: randomUUID(),
      lane,
      epoch: current?.epoch ?? randomUUID(),
      version: (current?.version ?? 0) + 1,
      at,
      createdAt: current ? current.createdAt : at,
      seed: draft.config.seed ?? randomInt(1, 2 ** 32),
      source,
      expiresAt: lane === DEFAULT_LANE ? undefined : at + (draft.config.ttlMs ?? DEFAULT_LANE_TTL_MS),
      fileHash: source === "file" ? sha256(draft.text) : current?.fileHash,
    };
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

  async #stored(lane: string, { again = false } = {}): Promise<VersionInfo | undefined> {
    const { lanes } = this.#parts;
    await lanes.sync({ again });
    const error = lanes.rejected.get(lane)?.error;
    if (error instanceof Unreadable && !(error instanceof MissingText)) throw error;
    return lanes.stored.get(lane) as VersionInfo | undefined;
  }

  async #removeExpired(): Promise<void> {
    const expired = [...this.#parts.lanes.stored.values()].filter((info): info is VersionInfo =>
      !(info instanceof Unreadable) && !this.#parts.lanes.isLive(info) && !this.#locked.has(info.lane)
    );
    // Each new lane removes a few: enough to keep up, and no one change pays for all.
    await Promise.all(expired.slice(0, 8).map((info) => this.#parts.store.commit(info.lane, info, undefined)));
  }

  async #outlastLeases(): Promise<void> {
    // The margin covers a timer that fires a little early.
    if (this.#parts.store.leaseMs > 0) await sleep(this.#parts.store.leaseMs + 5);
  }
}

/** Whether a change failed through no fault of its own, and so may succeed if it is tried again. */
export function isTemporary(error: unknown): boolean {
  return error instanceof Refused || error instanceof StoreDown || error instanceof UnreadFile;
}

/** At start-up, stored rules win unless the file has changed since it was loaded. Later, a save wins unless it already runs. */
function storedWins(stored: VersionInfo, { text }: Draft, { source, joins }: Change, isReload: boolean): boolean {
  return source === "file" && (joins || stored.fileHash === sha256(text) && (!isReload || stored.source === "file"));
}

export function wrongVersion(current: number | undefined): Refused {
  return new Refused(412, `If-Match does not name the current version, which is ${current ?? "none"}`);
}

function lostRace(): Refused {
  return new Refused(409, "another instance changed these rules at the same moment; try again");
}
