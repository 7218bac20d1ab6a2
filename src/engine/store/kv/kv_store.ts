import { Buffer } from "node:buffer";
import pLimit from "p-limit";
import { atMost } from "../../../base/deadline.ts";
import { sha256 } from "../../../base/hash.ts";
import { Queue } from "../../../base/queue.ts";
import type { Counters } from "../../../rules/rule_set/counters.ts";
import { generationOf, type VersionInfo } from "../../snapshot.ts";
import { type Committed, HISTORY_LENGTH, MissingText, type Store, type Stored, type Unreadable } from "../store.ts";
import { type Database, groupsOf, type Row } from "./database.ts";
import { corrupt, decode, inParts, keys, records } from "./format.ts";
import { KvCounters } from "./kv_counters.ts";
import { KvVersions, type StoredVersion } from "./kv_versions.ts";
import { KvTraffic } from "./kv_traffic.ts";
import { Updates } from "./update.ts";

/** An atomic write holds 800 KiB. */
const PARTS_A_WRITE = 10;

/** A server takes about so many streams on one connection. */
const TEXTS_AT_ONCE = 100;

/** State in Deno KV, shared by every instance that opens the same database. */
export class KvStore implements Store {
  readonly kind = "kv";
  readonly leaseMs: number;
  readonly warning?: string;
  readonly traffic: KvTraffic;
  readonly #db: Database;
  readonly #versions: KvVersions;
  readonly #counters: KvCounters;
  readonly #tidying = new Queue();
  readonly #limit = pLimit(TEXTS_AT_ONCE);

  constructor(db: Database, warn: (message: string) => void, { leaseMs, warning }: Pick<Store, "leaseMs" | "warning">) {
    const updates = new Updates(db);
    this.leaseMs = leaseMs;
    this.warning = warning;
    this.traffic = new KvTraffic(db, updates, warn);
    this.#db = db;
    this.#versions = new KvVersions(db, updates);
    this.#counters = new KvCounters(db, updates);
  }

  get trouble(): string | undefined {
    return this.#db.trouble;
  }

  versions(): Promise<ReadonlyMap<string, VersionInfo | Unreadable>> {
    return this.#versions.read();
  }

  async text(info: VersionInfo): Promise<string> {
    const { lane, epoch, version, textHash } = info as StoredVersion;
    return joined(await this.#limit(() => this.#db.list([...keys.texts(epoch), version, textHash])), textHash, lane);
  }

  async commit(lane: string, previous: VersionInfo | undefined, next: Stored | undefined): Promise<Committed> {
    // The text goes first, under a key that nothing points to yet, so a crash leaves nothing half written in use.
    const stored = next && { ...next.info, textHash: await this.#writeText(next) };
    const result = await this.#versions.move(lane, previous, stored);
    const [ended, lives] = result === "done" ? [previous, stored] : [stored, previous];
    this.#tidying.add(() => this.#tidy(ended, lives)).catch(() => {});
    return result;
  }

  async history({ lane, epoch, version }: VersionInfo): Promise<Stored[]> {
    const from = version - HISTORY_LENGTH + 1;
    const [versions, parts] = await Promise.all(
      [keys.versions, keys.texts].map((key) => this.#db.list(key(epoch), { from })),
    );
    return versions.map((row) => decode(records.version, row)!).filter((info) => info.version <= version).map(
      (info) => {
        const own = parts.filter(({ key }) => key.at(-3) === info.version && key.at(-2) === info.textHash);
        return { info, text: joined(own, info.textHash, lane) };
      },
    );
  }

  counters(info: VersionInfo): Counters {
    return this.#counters.for(info);
  }

  async close(withinMs: number): Promise<void> {
    const tidied = atMost(withinMs, this.#tidying.add(() => Promise.resolve()));
    await Promise.all([this.traffic.close(withinMs), tidied]);
    this.#db.close();
  }

  async #writeText({ info, text }: Stored): Promise<string> {
    const textHash = sha256(text);
    const parts = inParts([...keys.texts(info.epoch), info.version, textHash], Buffer.from(text));
    for (const set of groupsOf(parts, PARTS_A_WRITE)) await this.#db.write({ set });
    return textHash;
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

function joined(parts: Row[], textHash: string, lane: string): string {
  const bytes = parts.map(({ value }) => value).filter((value) => value instanceof Uint8Array);
  const text = Buffer.concat(bytes).toString();
  if (sha256(text) === textHash) return text;
  const what = `the stored config${lane && ` of lane ${lane}`}`;
  throw parts.length === 0 ? new MissingText(`${what} is missing from the store; apply it again`) : corrupt(what);
}
