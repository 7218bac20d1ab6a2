import type { JournalPage } from "../../base/api.ts";
import { Refused } from "../../net/http/refused.ts";
import { parseSite } from "../../net/http/site.ts";
import { type HostPattern, parseHostPattern } from "../../rules/schema/host_pattern.ts";
import { show } from "../../rules/schema/issue.ts";
import { toEntry } from "./entry.ts";
import type { LaneLog } from "./journal.ts";
import { isFaulted, type TrafficRecord } from "./record.ts";

export interface PageFilter {
  after?: string;
  limit?: number;
  /** Keeps only this many of the newest. The others do not count as dropped. */
  last?: number;
  faulted?: boolean;
  /** As in `when`: with no port, on any. */
  host?: string;
  service?: string;
}

/** A stretch of a lane's journal, oldest first. */
export function readPage(log: LaneLog, filter: PageFilter): JournalPage {
  const { records, ...place } = readRecords(log, filter);
  return { entries: records.map((record) => toEntry(record, log.lane)), ...place };
}

export function readRecords(
  log: LaneLog,
  { after, limit = Infinity, last = Infinity, faulted, host, service }: PageFilter,
): { records: TrafficRecord[] } & Omit<JournalPage, "entries"> {
  const from = after === undefined ? 0 : readCursor(after, log);
  const pattern = host === undefined ? undefined : parseHostPattern(host);
  const found = log.after(from).filter((record) =>
    (faulted === undefined || isFaulted(record) === faulted) && (service ?? record.service) === record.service &&
    (!pattern || isAt(pattern, record))
  ).slice(-last);
  const records = found.slice(0, limit);
  return {
    records,
    cursor: cursorAt(log, records.length < found.length ? records.at(-1)!.id : log.last),
    dropped: log.dropped(from),
  };
}

function isAt(pattern: HostPattern, { scheme, host }: TrafficRecord): boolean {
  const site = parseSite(scheme, host ?? "");
  return site !== undefined && pattern.fits(site);
}

/** A cursor holds its lane's epoch, since ids begin again in a new lane of the same name, or after a restart. */
export function cursorAt({ epoch }: LaneLog, id: number): string {
  return `${epoch.slice(0, 8)}-${id}`;
}

export function readCursor(cursor: string, log: LaneLog): number {
  const id = Number(cursor.split("-")[1]);
  if (Number.isSafeInteger(id) && id <= log.last && cursor === cursorAt(log, id)) return id;
  throw new Refused(
    400,
    `after: expected a cursor from this journal, and not one from before a restart; received ${show(cursor)}`,
  );
}
