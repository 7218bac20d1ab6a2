// A client that builds its write anew for each attempt stamps each with the time. Other times are data, such as a booking's.
import { wordsOf } from "./dialects/verbs.ts";

/** An attempt that was stamped once is still known by the end of its retries. */
const FRESH_MS = 5 * 60_000;
const AHEAD_MS = 5000;

/** ISO 8601 down to seconds, or the time since the epoch in seconds or a finer unit. */
const STAMP = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?|` +
  String.raw`[12]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?`;

const IS_STAMP = new RegExp(`^(?:${STAMP})$`);
const STAMPED_MEMBER = new RegExp(String.raw`"([^"\\]{1,64})"\s{0,8}:\s{0,8}"?(${STAMP})(?=["\s,}])`, "g");

/** Text that does not match this holds no timestamp. */
export const MAY_BE_STAMPED = /\d{4}-\d\d-\d\d|\d{10}/;

/** These say when the request was sent, whatever the client's clock shows. */
const SAYS_WHEN_SENT = /^((sent|requested|submitted|attempted) at|(sent|request|client) time(stamp)?)$/;

/** An id that is made from the clock still tells one write from the next. */
const IS_AN_ID = /\b(id|ref|reference|key|number|no|seq|sequence|name|version)$/;

export function isFreshStamp(name: string, value: string): boolean {
  if (!IS_STAMP.test(value)) return false;
  const words = wordsOf(name);
  if (SAYS_WHEN_SENT.test(words)) return true;
  const now = Date.now();
  return !IS_AN_ID.test(words) && momentsOf(value).some((at) => at > now - FRESH_MS && at < now + AHEAD_MS);
}

/** At any depth. */
export function withoutFreshStamps(json: string): string {
  if (!MAY_BE_STAMPED.test(json)) return json;
  return json.replace(STAMPED_MEMBER, (member, name, value) => isFreshStamp(name, value) ? `"${name}":` : member);
}

/** In ms since the epoch. A time that names no zone may be local, or UTC. */
function momentsOf(stamp: string): number[] {
  if (!stamp.includes("-")) return [Number(stamp.slice(0, 10)) * 1000];
  const iso = stamp.replace(" ", "T");
  return [Date.parse(iso), Date.parse(`${iso}Z`)];
}
