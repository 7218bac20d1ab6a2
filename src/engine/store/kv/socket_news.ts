// A WebSocket's record is stored at its handshake, and a TCP exchange's when its answer first pauses. What becomes of
// them afterwards follows beside the log, as deflated JSON.
import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { groupBy } from "../../../base/group_by.ts";
import { TCP } from "../../../base/shared/tcp_url.ts";
import type { LaneLog } from "../../journal/journal.ts";
import { keyOf, type Passed, type TrafficRecord } from "../../journal/record.ts";
import type { Database } from "./database.ts";
import { FORMAT, isKnownFormat, keys } from "./format.ts";

/** What can change in a TCP exchange's record. */
const TCP_FIELDS = [
  "durationMs",
  "injectedMs",
  "waitedMs",
  "requestBytes",
  "responseBytes",
  "outcome",
  "spoiled",
  "unanswered",
  "cause",
] as const;

interface News extends Pick<TrafficRecord, "results" | "socket" | "revision"> {
  key: string;
}

export function packNews(records: readonly TrafficRecord[]): Uint8Array {
  return deflateRawSync(JSON.stringify({ format: FORMAT, news: records.map(newsOf) }), { level: 1 });
}

function newsOf(record: TrafficRecord): News {
  const news = { key: keyOf(record), results: record.results, revision: record.revision };
  if (!record.socket) return { ...news, ...Object.fromEntries(TCP_FIELDS.map((name) => [name, record[name]])) };
  const passed = ({ bytes, counter }: Passed): Passed => (
    { bytes, counter: counter && { unit: counter.unit, count: counter.count } }
  );
  const { fromClient, toClient, revision, spoiled, closed } = record.socket;
  return { ...news, socket: { fromClient: passed(fromClient), toClient: passed(toClient), revision, spoiled, closed } };
}

/** What cannot be read leaves its entries as they were first stored. */
function unpackNews(parts: Uint8Array[]): News[] {
  try {
    const { format, news } = JSON.parse(inflateRawSync(Buffer.concat(parts)).toString());
    return isKnownFormat(format) ? news : [];
  } catch {
    return [];
  }
}

/** Keeps one lane's stored records up to date. It asks the store only while the log has one that may yet change. */
export class SocketNews {
  readonly #log: LaneLog;
  /** Oldest first, each with the revision that its own instance gave its last news. */
  readonly #open = new Map<string, { record: TrafficRecord; revision: number }>();
  #from = 0;

  constructor(log: LaneLog) {
    this.#log = log;
  }

  /** For each record that has been read into the log. */
  add(record: TrafficRecord): void {
    const mayChange = record.status === 101 || record.protocol === TCP;
    if (mayChange && record.id > 0) this.#open.set(keyOf(record), { record, revision: 0 });
  }

  /** `last` is the id up to which the log has been read. Later news is filed under that id or a higher one. */
  async pull(db: Database, last: number): Promise<void> {
    const log = this.#log;
    for (const [key, { record }] of this.#open) {
      if (record.id >= log.first) break;
      this.#open.delete(key);
    }
    const rows = this.#open.size > 0 ? await db.list(keys.sockets(log.epoch), { from: this.#from }) : [];
    this.#from = last;
    for (const parts of groupBy(rows, ({ key }) => `${key.at(-3)} ${key.at(-2)}`).values()) {
      for (const { key, ...changes } of unpackNews(parts.map(({ value }) => value as Uint8Array))) {
        const known = this.#open.get(key);
        const { revision = 0 } = changes.socket ?? changes;
        if (!known || revision <= known.revision) continue;
        known.revision = revision;
        if (changes.socket?.closed) this.#open.delete(key);
        const record = Object.assign(known.record, changes);
        log.revise(record.socket ?? record);
      }
    }
  }
}
