import { setTimeout as sleep } from "node:timers/promises";
import type { OpenPage, VersionEvent } from "../src/base/api.ts";
import { isoTime } from "../src/base/wall_clock.ts";
import { toReadableStream } from "../src/net/http/web_stream.ts";
import type { Instance } from "../src/instance.ts";
import { toEntry } from "../src/engine/journal/entry.ts";
import { cursorAt, readCursor, readPage } from "../src/engine/journal/page.ts";
import type { Snapshot } from "../src/engine/snapshot.ts";
import { journalQuery } from "./journal.ts";
import { snapshotOf } from "./lane_id.ts";
import { type Route, route } from "./route.ts";

const BATCH_ENTRIES = 1000;
const OPEN_ENTRIES = 200;
const HEARTBEAT_MS = 5000;

export const eventsRoute: Route = route({
  method: "GET",
  path: "/events",
  summary: "Live `version`, `journal`, `revised`, `open`, `clear` and `end` events",
  query: journalQuery.pick({ lane: true, after: true }),
  gives: { "text/event-stream": null },
  async handle(c, instance, { lane, after }) {
    const snapshot = snapshotOf(instance, lane);
    const { log } = snapshot;
    await instance.store.traffic.pull(snapshot).catch(() => {});
    // A bad cursor is refused here, while a status can still say so.
    const from = after === undefined ? undefined : readCursor(after, log);
    const left = new AbortController();
    const stream = encoded(events(instance, snapshot, from, left.signal));
    return c.body(toReadableStream(stream, () => left.abort()), 200, { "content-type": "text/event-stream" });
  },
});

/**
 * Reads the journal by cursor, and only when the reader has taken what came before. So traffic does no work for a
 * reader, and a slow one just learns from `dropped` what it missed.
 */
async function* events(
  instance: Instance,
  first: Snapshot,
  from: number | undefined,
  left: AbortSignal,
): AsyncGenerator<string> {
  const { lanes, store, stopping } = instance;
  const { lane, epoch } = first.info;
  const pollMs = Math.max(100, store.leaseMs / 2);
  const { log } = first;
  let cursor = cursorAt(log, from ?? log.last);
  // A reader that comes back may have missed a clearing, or what became of a WebSocket or a TCP exchange.
  let clearedAt = from !== undefined && from <= log.cleared ? 0 : log.clearedAt;
  let revisions = from === undefined ? log.revisions : 0;
  let announced = "";
  let shownOpen = comparable({ entries: [], total: 0 });
  let quietMs = 0;
  while (!stopping.aborted) {
    await lanes.fresh();
    const snapshot = lanes.find(lane);
    if (snapshot?.info.epoch !== epoch) return yield event("end", { lane: lane || null });
    const { version, at, seed } = snapshot.info;
    const target = lanes.targetOf(snapshot);
    const state = event(
      "version",
      { lane: lane || null, version, at: isoTime(at), seed, target } satisfies VersionEvent,
    );
    if (state !== announced) yield announced = state;

    // While the store is down there is nothing new to tell, and health says why.
    if (lanes.trouble === undefined) await store.traffic.pull(snapshot).catch(() => {});
    if (clearedAt !== log.clearedAt) {
      clearedAt = log.clearedAt;
      yield event("clear", { upTo: log.cleared });
    }
    // An entry that the reader has yet to get needs no revision: it is sent in its latest state.
    const read = readCursor(cursor, log);
    const revised = log.revisedSince(revisions).filter(({ id }) => id <= read).map((record) => toEntry(record, lane));
    revisions = log.revisions;
    const page = readPage(log, { after: cursor, limit: BATCH_ENTRIES });
    const open = instance.openPage(lane, OPEN_ENTRIES);
    cursor = page.cursor;
    if (revised.length > 0) yield event("revised", { entries: revised });
    if (page.entries.length > 0 || page.dropped > 0) yield event("journal", page);
    if (shownOpen !== (shownOpen = comparable(open))) yield event("open", open);
    if ((quietMs += pollMs) >= HEARTBEAT_MS) {
      quietMs = 0;
      yield ": still here\n\n";
    }
    await sleep(page.entries.length === BATCH_ENTRIES ? 0 : pollMs, undefined, { signal: left }).catch(() => {});
    if (left.aborted) return;
  }
}

/** Leaves out the times, which change on every reading. */
function comparable(page: OpenPage): string {
  return JSON.stringify(page, (key, value) => key === "at" || key === "ageMs" ? 0 : value);
}

function event(name: string, data: object): string {
  return `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
}

async function* encoded(texts: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  for await (const text of texts) yield new TextEncoder().encode(text);
}
