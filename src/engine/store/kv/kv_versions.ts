import type * as z from "zod";
import type { VersionInfo } from "../../snapshot.ts";
import { DEFAULT_LANE } from "../../../base/default_lane.ts";
import { type Committed, isStillCurrent, MAX_LANES, Unreadable } from "../store.ts";
import { Batcher } from "./batcher.ts";
import type { Database, Key, NewRow, Row } from "./database.ts";
import { decode, decodeOrError, encode, keys, records } from "./format.ts";
import { type Decide, KEYS_AN_UPDATE, type Updates } from "./update.ts";

/** How many changes an instance may be behind and still read only the lanes that changed. */
const RECENT = 32;

export type StoredVersion = z.output<typeof records.version>;

const EMPTY: z.output<typeof records.index> = { changes: 0, lanes: 0, recent: [] };

interface Move {
  lane: string;
  previous: VersionInfo | undefined;
  next: StoredVersion | undefined;
  resolve(result: Committed): void;
  reject(error: unknown): void;
}

/** Which version of each lane is current. */
export class KvVersions {
  readonly #db: Database;
  readonly #updates: Updates;
  /** Every write changes the index, so two at once could only conflict. */
  readonly #moves = new Batcher<Move>({ keysARun: KEYS_AN_UPDATE - 1, runsAtOnce: 1 }, (moves) => this.#write(moves));
  #seen = { changes: -1, versions: new Map<string, StoredVersion | Unreadable>() };

  constructor(db: Database, updates: Updates) {
    this.#db = db;
    this.#updates = updates;
  }

  async read(): Promise<ReadonlyMap<string, StoredVersion | Unreadable>> {
    const seen = this.#seen;
    const { changes, recent } = decode(records.index, (await this.#db.get(keys.index))[0]) ?? EMPTY;
    const behind = changes - seen.changes;
    const unreadable = [...seen.versions].filter(([, current]) => current instanceof Unreadable).map(([lane]) => lane);
    if (behind === 0 && unreadable.length === 0) return seen.versions;
    const few = seen.changes !== -1 && behind >= 0 && behind <= recent.length;
    const lanes = new Set([...recent.slice(0, behind), ...unreadable]);
    const rows =
      await (few ? this.#db.get(...[...lanes].map(keys.currentVersion)) : this.#db.list(keys.currentVersions));
    const versions = new Map(few ? seen.versions : []);
    for (const row of rows) {
      const current = decodeOrError(records.version, row);
      if (current) versions.set(String(row.key.at(-1)), current);
      else versions.delete(String(row.key.at(-1)));
    }
    this.#seen = { changes, versions };
    return versions;
  }

  /** As `Store.commit`, for a version whose text is stored. */
  move(lane: string, previous: VersionInfo | undefined, next: StoredVersion | undefined): Promise<Committed> {
    return new Promise((resolve, reject) => this.#moves.add(lane, { lane, previous, next, resolve, reject }));
  }

  async #write(byLane: Move[][]): Promise<void> {
    const moves = byLane.flat();
    try {
      const wanted = [keys.index, ...byLane.map(([{ lane }]) => keys.currentVersion(lane))];
      const results = await this.#updates.run(wanted, (rows) => decide(byLane, rows));
      results.forEach((result, i) => result instanceof Unreadable ? moves[i].reject(result) : moves[i].resolve(result));
    } catch (error) {
      for (const { reject } of moves) reject(error);
    }
  }
}

function decide(byLane: Move[][], [indexRow, ...rows]: Row[]): ReturnType<Decide<(Committed | Unreadable)[]>> {
  let index = decode(records.index, indexRow) ?? EMPTY;
  const set: NewRow[] = [];
  const gone: Key[] = [];
  const result = byLane.flatMap((moves, i) => {
    const current = decodeOrError(records.version, rows[i]);
    let moved = false;
    return moves.map(({ lane, previous, next }) => {
      if (current instanceof Unreadable) return current;
      if (moved || !isStillCurrent(current, previous)) return "conflict";
      const lanes = index.lanes + (lane === DEFAULT_LANE ? 0 : Number(Boolean(next)) - Number(Boolean(previous)));
      if (lanes > MAX_LANES) return "full";
      moved = true;
      index = { changes: index.changes + 1, lanes, recent: [lane, ...index.recent].slice(0, RECENT) };
      if (!next) gone.push(keys.currentVersion(lane));
      const copies = next ? [keys.currentVersion(lane), [...keys.versions(next.epoch), next.version]] : [];
      set.push(...copies.map((key) => ({ key, value: encode(next!) })));
      return "done";
    });
  });
  if (!result.includes("done")) return { result };
  return { result, write: { set: [{ key: keys.index, value: encode(index) }, ...set], delete: gone } };
}
