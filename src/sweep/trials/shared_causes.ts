// An answer whose status nobody checks crashes in another line for each kind of error, and has one fix.
import type { TrialResult } from "./result.ts";
import type { Shown } from "./shown.ts";

/** Gives one id to the crashes that a call shows and that have the same fix, and to those that share a line with them. */
export function withSharedCauses(results: readonly TrialResult[]): TrialResult[] {
  const mergedInto = new Map<string, string>();
  const rootOf = (id: string): string => mergedInto.has(id) ? rootOf(mergedInto.get(id)!) : id;
  const firstByCall = new Map<unknown, Shown[]>();
  for (const { faults, signs } of results) {
    const { call } = faults.at(-1)!;
    for (const sign of signs.filter(isCrash)) {
      const known = firstByCall.get(call) ?? [];
      const first = known.find(({ fix }) => fix === sign.fix);
      if (!first) firstByCall.set(call, [...known, sign]);
      else if (rootOf(first.id) !== rootOf(sign.id)) {
        // The order of the trials must not decide, since an accept file holds the id.
        const [kept, merged] = [rootOf(first.id), rootOf(sign.id)].sort();
        mergedInto.set(merged, kept);
      }
    }
  }
  const renamed = (sign: Shown): Shown =>
    isCrash(sign) ? { ...sign, id: rootOf(sign.id), siteId: rootOf(sign.siteId) } : sign;
  return results.map((result) => result.signs.some(isCrash) ? { ...result, signs: result.signs.map(renamed) } : result);
}

function isCrash({ kind }: Shown): boolean {
  return kind === "crash";
}
