import { setImmediate as nextTurn } from "node:timers/promises";
import type { CapturedBody } from "../../base/api.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { bodiesOf } from "./bodies.ts";
import { toEntry } from "./entry.ts";
import type { HarEntry } from "./har.ts";
import type { TrafficRecord } from "./record.ts";

/** What one export decompresses at most. A small body may hold a thousand times its size. */
const EXPORT_BYTES = 64 * 1024 * 1024;
/** Traffic gets a turn after this long. */
const SLICE_MS = 2;

const NOT_EXPORTED = "this export's newer bodies come to 64 MiB";

/**
 * The entries of a HAR, in order of arrival, each made when it is asked for. `records` are in order of completion. Without
 * `withBodies`, a body is looked at only to tell a compressed response's size.
 */
export async function* harEntries(
  records: readonly TrafficRecord[],
  laneOf: (record: TrafficRecord) => string,
  withBodies: boolean,
): AsyncGenerator<HarEntry> {
  const isRead = (record: TrafficRecord): boolean => withBodies || isCompressed(record.responseHeaders);
  const leftOut = await pastTheLimit(records.filter(isRead));
  for await (const record of inSlices(records.toSorted((a, b) => Math.trunc(a.start) - Math.trunc(b.start)))) {
    const entry: HarEntry = toEntry(record, laneOf(record));
    if (isRead(record) && !leftOut.has(record)) {
      const { requestBody, responseBody } = await bodiesOf(record);
      if (responseBody && !responseBody.truncated) entry.contentBytes = responseBody.size;
      if (withBodies) Object.assign(entry, { requestBody, responseBody });
    } else if (withBodies) {
      [entry.requestBody, entry.responseBody] = [record.requestFlow, record.responseFlow]
        .map((flow) => flow?.bytes ? { text: "", size: flow.bytes, truncated: true, note: NOT_EXPORTED } : null);
    }
    yield entry;
  }
}

/** The records for whose bodies the newer ones leave no room. */
async function pastTheLimit(records: readonly TrafficRecord[]): Promise<Set<TrafficRecord>> {
  let [room, count] = [EXPORT_BYTES, records.length];
  for await (const record of inSlices(records.toReversed())) {
    if (room <= 0) break;
    count--;
    if (isCompressed(record.requestHeaders) || isCompressed(record.responseHeaders)) {
      const { requestBody, responseBody } = await bodiesOf(record);
      room -= lengthOf(requestBody) + lengthOf(responseBody);
    } else room -= (record.requestFlow?.held ?? 0) + (record.responseFlow?.held ?? 0);
  }
  return new Set(records.slice(0, count));
}

async function* inSlices<Item>(items: readonly Item[]): AsyncGenerator<Item> {
  let since = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - since > SLICE_MS) since = await nextTurn().then(() => performance.now());
  }
}

function isCompressed(headers: readonly string[]): boolean {
  return new HeaderList(headers).has("content-encoding");
}

function lengthOf(body: CapturedBody | null): number {
  return (body?.text ?? body?.base64 ?? "").length;
}
