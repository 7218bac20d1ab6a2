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

/** The entries of a HAR. Without `withBodies`, a body is looked at only to tell a compressed response's size. */
export async function harEntries(
  records: readonly { record: TrafficRecord; lane: string }[],
  withBodies: boolean,
): Promise<HarEntry[]> {
  const entries: HarEntry[] = [];
  let [room, since] = [EXPORT_BYTES, performance.now()];
  for (const { record, lane } of records.toReversed()) {
    const entry: HarEntry = toEntry(record, lane);
    const { requestFlow, responseFlow } = record;
    entries.push(entry);
    if (room > 0 && (withBodies || new HeaderList(record.responseHeaders).has("content-encoding"))) {
      const { requestBody, responseBody } = await bodiesOf(record);
      room -= lengthOf(requestBody) + lengthOf(responseBody);
      if (responseBody && !responseBody.truncated) entry.contentBytes = responseBody.size;
      if (withBodies) Object.assign(entry, { requestBody, responseBody });
    } else if (withBodies) {
      [entry.requestBody, entry.responseBody] = [requestFlow, responseFlow]
        .map((flow) => flow?.bytes ? { text: "", size: flow.bytes, truncated: true, note: NOT_EXPORTED } : null);
    }
    if (performance.now() - since > SLICE_MS) since = await nextTurn().then(() => performance.now());
  }
  return entries.reverse();
}

function lengthOf(body: CapturedBody | null): number {
  return (body?.text ?? body?.base64 ?? "").length;
}
