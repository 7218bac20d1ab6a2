import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { wallClock } from "../../base/wall_clock.ts";
import type { LaneLog } from "../journal/journal.ts";
import type { Snapshot } from "../snapshot.ts";
import type { SharedFindings, Traffic } from "../store/store.ts";
import { type Findings, keptFinding } from "./findings.ts";
import type { Judge } from "./judge.ts";
import { type Unjudged, UNJUDGED_REASONS } from "./unjudged.ts";

const FOLLOW_EVERY_MS = 500;
const LONGEST_FOLLOW_MS = 15 * 60 * 1000;

const shared = z.object({
  findings: z.array(keptFinding),
  unjudged: z.object({ unread: z.int(), evicted: z.int(), missed: z.int(), crowded: z.int().default(0) }),
});

/**
 * Makes findings last where instances share a journal. That keeps only the newest entries, and a retry may reach another
 * instance. So one that serves a failure keeps reading the journal while a retry can come, and stores what it finds.
 */
export class Sharing {
  readonly #traffic: Traffic;
  readonly #store: SharedFindings;
  readonly #judged: (log: LaneLog) => Promise<Judge>;
  /** Until when each log is followed, in ms since the epoch. */
  readonly #following = new Map<LaneLog, { until: number; done?: Promise<void> }>();
  readonly #published = new WeakMap<Judge, string>();
  readonly #closing = new AbortController();
  #round?: Promise<boolean>;

  /** `judged` gives a log's judge once that has caught up. */
  constructor(traffic: Traffic, store: SharedFindings, judged: (log: LaneLog) => Promise<Judge>) {
    this.#traffic = traffic;
    this.#store = store;
    this.#judged = judged;
  }

  follow(snapshot: Snapshot, deadline: number): void {
    const { log } = snapshot;
    const state = this.#following.get(log) ?? { until: 0 };
    state.until = Math.max(state.until, Math.min(deadline, wallClock() + LONGEST_FOLLOW_MS));
    this.#following.set(log, state);
    state.done ??= this.#keepUp(snapshot, state);
  }

  /** Adds what others found among the entries that this instance never saw. */
  async merge(judge: Judge, findings: Findings, unjudged: Unjudged): Promise<void> {
    await this.#publish(judge).catch(() => {});
    for (const row of await this.#store.read(judge.log)) {
      const theirs = shared.parse(row);
      for (const found of theirs.findings) {
        if (found.entries[0] < judge.seenFrom) findings.add(found, { isRetold: true });
      }
      for (const reason of UNJUDGED_REASONS) {
        if (judge.seenFrom > 0) unjudged[reason] = Math.max(unjudged[reason], theirs.unjudged[reason]);
      }
    }
  }

  /** Reads each journal that is being followed one last time. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#following.values()].map(({ done }) => done));
  }

  async #keepUp(snapshot: Snapshot, state: { until: number }): Promise<void> {
    const { log } = snapshot;
    let judge: Judge;
    for (let isLast = false;;) {
      // The store reports its own trouble, and the next round tries again.
      await this.#traffic.pull(snapshot).catch(() => {});
      judge = await this.#judged(log);
      judge.isFollowing = true;
      if (!log.isClosed) await this.#publish(judge).catch(() => {});
      if (isLast || log.isClosed || wallClock() > state.until) break;
      isLast = await this.#nextRound();
    }
    judge.isFollowing = false;
    this.#following.delete(log);
  }

  /** Every log is read at the same moment, so that the store can serve several in one call. Gives whether it is the last. */
  #nextRound(): Promise<boolean> {
    const { signal } = this.#closing;
    return this.#round ??= sleep(FOLLOW_EVERY_MS, false, { signal }).catch(() => true)
      .finally(() => this.#round = undefined);
  }

  async #publish(judge: Judge): Promise<void> {
    const findings = [...judge.findings()];
    const { unjudged } = judge;
    const state = JSON.stringify([findings, unjudged]);
    const isEmpty = findings.length === 0 && !Object.values(unjudged).some(Boolean);
    if (this.#published.has(judge) ? this.#published.get(judge) === state : isEmpty) return;
    let fitting = findings.length;
    while (!await this.#store.write(judge.log, { findings: findings.slice(0, fitting), unjudged })) fitting >>= 1;
    this.#published.set(judge, state);
  }
}
