// A WebSocket's record is stored at its handshake. What becomes of it follows beside the log, as deflated JSON.
import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { groupBy } from "../../../base/group_by.ts";
import type { LaneLog } from "../../journal/journal.ts";
import { keyOf, type Passed, type SocketRecord, type TrafficRecord } from "../../journal/record.ts";
import type { Database } from "./database.ts";
import { FORMAT, isKnownFormat, keys } from "./format.ts";

interface News extends Pick<TrafficRecord, "results"> {
  key: string;
  socket: SocketRecord;
}

export function packNews(records: readonly TrafficRecord[]): Uint8Array {
  const passed = ({ bytes, counter }: Passed): Passed => (
    { bytes, counter: counter && { unit: counter.unit, count: counter.count } }
  );
  const news = records.map((record): News => {
    const { fromClient, toClient, revision, spoiled, closed } = record.socket!;
    const socket = { fromClient: passed(fromClient), toClient: passed(toClient), revision, spoiled, closed };
    return { key: keyOf(record), results: record.results, socket };
  });
  return deflateRawSync(JSON.stringify({ format: FORMAT, news }), { level: 1 });
}

/** What cannot be read leaves its entries as they were at their handshakes. */
function unpackNews(parts: Uint8Array[]): News[] {
  try {
    const { format, news } = JSON.parse(inflateRawSync(Buffer.concat(parts)).toString());
    return isKnownFormat(format) ? news : [];
  } catch {
    return [];
  }
}

/** Keeps one lane's stored WebSockets up to date. It asks the store only while one of them is not known to have closed. */
export class SocketNews {
  readonly #log: LaneLog;
  /** Each with the revision that its own instance gave its last news. */
  readonly #open = new Map<string, { record: TrafficRecord; revision: number }>();
  #from = 0;

  constructor(log: LaneLog) {
    this.#log = log;
  }

  /** For each record that has been read into the log. */
  add(record: TrafficRecord): void {
    if (record.status === 101 && record.id > 0) this.#open.set(keyOf(record), { record, revision: 0 });
  }

  /** `last` is the id up to which the log has been read. Later news is filed under that id or a higher one. */
  async pull(db: Database, last: number): Promise<void> {
    const log = this.#log;
    for (const [key, { record }] of this.#open) if (record.id < log.first) this.#open.delete(key);
    const rows = this.#open.size > 0 ? await db.list(keys.sockets(log.epoch), { from: this.#from }) : [];
    this.#from = last;
    for (const parts of groupBy(rows, ({ key }) => key.at(-2)).values()) {
      for (const { key, results, socket } of unpackNews(parts.map(({ value }) => value as Uint8Array))) {
        const known = this.#open.get(key);
        if (!known || socket.revision <= known.revision) continue;
        known.revision = socket.revision;
        if (socket.closed) this.#open.delete(key);
        log.revise(Object.assign(known.record, { results, socket }).socket);
      }
    }
  }
}
