import { fold } from "../../base/shared/fold.ts";
import type { Asked } from "./dialects/dialect.ts";
import { DIALECTS } from "./dialects/list.ts";

const WELL_KNOWN = new Set([
  "paypalrequestid",
  "repeatabilityrequestid",
  "clientrequesttoken",
  "messagededuplicationid",
]);

/** Every such name matches this, a dialect's own too, so text that does not needs no closer look. */
export const MAY_NAME_A_KEY = /idempoten|request[-_]?(id|token)|client[-_]?token|deduplication/i;

/** AWS's forms put the place in a batch in front of a name, with dots. */
export function isKeyName(name: string, asked: Asked): boolean {
  if (!MAY_NAME_A_KEY.test(name)) return false;
  const own = fold(name.slice(name.lastIndexOf(".") + 1));
  return /idempoten/i.test(name) || WELL_KNOWN.has(own) || DIALECTS.some((dialect) => dialect.isKey?.(own, asked));
}

/** A flag such as `idempotent: true` is the same for every call, and so tells none apart. */
export function isKeyValue(value: string): boolean {
  return !/^(|true|false|null)$/.test(value);
}
