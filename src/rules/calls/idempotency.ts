import { fold } from "../../base/shared/fold.ts";

const WELL_KNOWN = new Set([
  "paypalrequestid",
  "repeatabilityrequestid",
  "clienttoken",
  "clientrequesttoken",
  "messagededuplicationid",
]);

/** Every such name matches this, so text that does not needs no closer look. */
export const MAY_NAME_A_KEY = /idempoten|request[-_]?(id|token)|client[-_]?token|deduplication/i;

/** AWS's forms put the place in a batch in front of a name, with dots. */
export function isKeyName(name: string): boolean {
  if (!MAY_NAME_A_KEY.test(name)) return false;
  return /idempoten/i.test(name) || WELL_KNOWN.has(fold(name.slice(name.lastIndexOf(".") + 1)));
}

/** A flag such as `idempotent: true` is the same for every call, and so tells none apart. */
export function isKeyValue(value: string): boolean {
  return !/^(|true|false|null)$/.test(value);
}
