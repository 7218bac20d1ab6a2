import type { Path } from "../../base/shared/config_path.ts";
import type { Issue, Place } from "./error.ts";

/** A config's text as a value, and the way back from a part of the value to the text. */
export interface Parsed {
  value: unknown;
  /** Faults in the text that still leave a value to check, such as a duplicate key. */
  issues: Issue[];
  /** Where a path is written, or else its nearest parent. */
  locate(path: Path): Place | undefined;
}

/** Sets a member as `JSON.parse` would, for which `__proto__` is a key like any other. */
export function setOwn(map: Record<string, unknown>, key: string, value: unknown): void {
  if (key === "__proto__") Object.defineProperty(map, key, { value, enumerable: true, configurable: true });
  else map[key] = value;
}
