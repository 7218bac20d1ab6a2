// What outlives a reload of the tab.
import { hasToken } from "./api.ts";

export function stored<Value>(key: string): Map<string, Value> {
  try {
    return new Map(JSON.parse(sessionStorage.getItem(key) ?? "[]"));
  } catch {
    return new Map();
  }
}

/** A config behind a token is not kept, since pages browsed through the proxy can read storage. */
export function store(key: string, all: ReadonlyMap<string, unknown>): void {
  try {
    sessionStorage.removeItem(key);
    if (all.size > 0 && !hasToken()) sessionStorage.setItem(key, JSON.stringify([...all]));
  } catch {
    // Where storage is blocked or full, it lasts as long as the page.
  }
}
