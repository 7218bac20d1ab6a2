import { Buffer } from "node:buffer";
import type * as z from "zod";
import { atMost } from "../../base/deadline.ts";
import type { Counters } from "../../rules/counters.ts";
import { sha256 } from "../../base/hash.ts";
import { Queue } from "../../base/queue.ts";
import { DEFAULT_LANE, generationOf, sameVersion, type VersionInfo } from "../snapshot.ts";
import { HISTORY_LENGTH, MAX_LANES, type Store, type Stored, Unreadable } from "../store.ts";
import { batches, type Database, type Row } from "./database.ts";
import { corrupt, decode, encode, inParts, keys, records } from "./format.ts";
import { KvCounters } from "./kv_counters.ts";
import { KvTraffic } from "./kv_traffic.ts";

/** How many changes an instance may be behind and still read only the lanes that changed. */
const RECENT = 32;

/** An atomic write holds 800 KiB. */
const PARTS_A_WRITE = 10;

type Index = z.output<typeof records.index>;
type StoredInfo = z.output<typeof records.head>;

const EMPTY: Index = { changes: 0, lanes: 0, recent: [] };

/** State in Deno KV, shared by every instance that opens the same database. */
export class KvStore implements Store {
  readonly kind = "kv";
  readonly leaseMs: number;
  readonly traffic: KvTraffic;
  readonly #db: Database;
  readonly #counters: KvCounters;
  readonly #commits = new Queue();
  readonly #tidying = new Queue();
  #seen = { changes: -1, versions: new Map<string, StoredInfo | Unreadable>() };

  constructor(db: Database, leaseMs: number) {
    this.leaseMs = leaseMs;
    this.traffic = new KvTraffic(db);
    this.#db = db;
    this.#counters = new KvCounters(db);
  }

  get trouble(): string | undefined {
    return this.#db.trouble;
  }

  async versions(): Promise<ReadonlyMap<string, VersionInfo | Unreadable>> {
    const seen = this.#seen;
    const { changes, recent } = decode(records.index, (await this.#db.get(keys.index))[0]) ?? EMPTY;
    const behind = changes - seen.changes;
    const unreadable = [...seen.versions].filter(([, info]) => info instanceof Unreadable).map(([lane]) => lane);
    if (behind === 0 && unreadable.length === 0) return seen.versions;
    const few = seen.changes !== -1 && behind >= 0 && behind <= recent.length;
    const lanes = new Set([...recent.slice(0, behind), ...unreadable]);
    const rows = await (few ? this.#db.get(...[...lanes].map(keys.head)) : this.#db.list(keys.heads));
    const versions = new Map(few ? seen.versions : []);
    for (const row of rows) {
      const info = readInfo(row);
      if (info) versions.set(String(row.key.at(-1)), info);
      else versions.delete(String(row.key.at(-1)));
    }
    this.#seen = { changes, versions };
    return versions;
  }

  async text(info: VersionInfo): Promise<string> {
    const { lane, epoch, version, textHash } = info as StoredInfo;
    return joined(await this.#db.list([...keys.texts(epoch), version, textHash]), textHash, lane);
  }

  commit(lane: string, previous: VersionInfo | undefined, next: Stored | undefined): ReturnType<Store["commit"]> {
    return this.#commits.add(async () => {
      // The text goes first, under a key that nothing points to yet, so a crash leaves nothing half written in use.
      const info = next && { ...next.info, textHash: await this.#writeText(next) };
      const result = await this.#db.update(() => this.#tryCommit(lane, previous, info));
      const ended = result === "done" ? previous : info;
      const lives = result === "done" ? info : previous;
      this.#tidying.add(() => this.#tidy(ended, lives)).catch(() => {});
      return result;
    });
  }

  async history({ lane, epoch, version }: VersionInfo): Promise<Stored[]> {
    const from = version - HISTORY_LENGTH + 1;
    const [versions, parts] = await Promise.all(
      [keys.versions, keys.texts].map((key) => this.#db.list(key(epoch), { from })),
    );
    return versions.map((row) => decode(records.head, row)!).filter((info) => info.version <= version).map((info) => {
      const own = parts.filter(({ key }) => key.at(-3) === info.version && key.at(-2) === info.textHash);
      return { info, text: joined(own, info.textHash, lane) };
    });
  }

  counters(info: VersionInfo): Counters {
    return this.#counters.for(info);
  }

  async close(): Promise<void> {
    await atMost(2000, Promise.allSettled([this.traffic.close(), this.#tidying.add(() => Promise.resolve())]));
    this.#db.close();
  }

  async #writeText({ info, text }: Stored): Promise<string> {
    const textHash = sha256(text);
    const parts = inParts([...keys.texts(info.epoch), info.version, textHash], Buffer.from(text));
    for (const set of batches(parts, PARTS_A_WRITE)) await this.#db.write({ set });
    return textHash;
  }

  async #tryCommit(
    lane: string,
    previous: VersionInfo | undefined,
    info: StoredInfo | undefined,
  ): Promise<Awaited<ReturnType<Store["commit"]>> | undefined> {
    const rows = await this.#db.get(keys.index, keys.head(lane));
    const index = decode(records.index, rows[0]) ?? EMPTY;
    if (!sameVersion(decode(records.head, rows[1]), previous)) return "conflict";
    const lanes = index.lanes + (lane === DEFAULT_LANE ? 0 : Number(Boolean(info)) - Number(Boolean(previous)));
    if (lanes > MAX_LANES) return "full";
    const recent = [lane, ...index.recent].slice(0, RECENT);
    const set = [{ key: keys.index, value: encode({ changes: index.changes + 1, lanes, recent }) }];
    const copies = info ? [keys.head(lane), [...keys.versions(info.epoch), info.version]] : [];
    const done = await this.#db.write({
      unchanged: rows,
      set: [...set, ...copies.map((key) => ({ key, value: encode(info!) }))],
      delete: info ? [] : [keys.head(lane)],
    });
    return done ? "done" : undefined;
  }

  /** Removes what nothing can reach any more. What a failure leaves behind is harmless. */
  async #tidy(ended: VersionInfo | undefined, lives: VersionInfo | undefined): Promise<void> {
    if (!ended) return;
    if (ended.epoch !== lives?.epoch) return await this.#db.purge(keys.epoch(ended.epoch));
    const { epoch, version } = lives;
    // Requests in flight may still count on the generation before.
    const kept = Math.min(generationOf(ended), generationOf(lives));
    for (const key of [keys.counts, keys.tallies]) await this.#db.purge(key(epoch), kept);
    if (version <= HISTORY_LENGTH) return;
    for (const key of [keys.versions, keys.texts]) await this.#db.purge(key(epoch), version - HISTORY_LENGTH + 1);
  }
}

function readInfo(row: Row): StoredInfo | Unreadable | undefined {
  try {
    return decode(records.head, row);
  } catch (error) {
    return error as Unreadable;
  }
}

function joined(parts: Row[], textHash: string, lane: string): string {
  const bytes = parts.map(({ value }) => value).filter((value) => value instanceof Uint8Array);
  const text = Buffer.concat(bytes).toString();
  if (sha256(text) !== textHash) throw corrupt(`the stored config${lane && ` of lane ${lane}`}`);
  return text;
}
