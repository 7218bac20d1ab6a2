import type { Entry } from "../../src/api.ts";

/** What became of a request, told apart by whose doing it was. */
export const KINDS = {
  passed: "Passed",
  disturbed: "Disturbed",
  injected: "Injected",
  real: "Real error",
  left: "Client left",
};

export type Kind = keyof typeof KINDS;

export function kindOf(entry: Entry): Kind {
  const { outcome, status } = entry;
  if (outcome === "client-left") return "left";
  // A fault may answer well, as `cors` does to a preflight.
  if (outcome === "injected") return status !== null && status < 400 ? "disturbed" : "injected";
  if (outcome === "dropped") return "injected";
  if (outcome === "upstream-error" || (status ?? 0) >= 400) return "real";
  return isFaulted(entry) ? "disturbed" : "passed";
}

export function isFaulted({ faults }: Entry): boolean {
  return faults.some(({ skipped }) => !skipped);
}

export function targetOf({ path, query }: Entry): string {
  return query ? `${path}?${query}` : path;
}
