import type { Attempt } from "../attempt.ts";
import { burstsOf, byKey } from "../callers.ts";
import type { Check, Offence } from "./check.ts";

export const duplicateWrite: Check = {
  kind: "duplicate-write",
  fix: "Make one idempotency key for the write, outside the retry loop, and send it with every attempt.",
  protobufFix: "Make one idempotency key for the write, and send it in the metadata of every attempt. A key inside a " +
    "protobuf message, such as request_id, cannot be seen: if the service honours one, this retry was safe, so add " +
    "{ kind: duplicate-write, route: … } to verdict.ignore. If the method only reads, add its route to verdict.reads.",
  find({ attempts }) {
    if (!attempts.some(({ isLostWrite }) => isLostWrite)) return [];
    const sameKey = groupOfEach(byKey(attempts).keyed);
    const burst = groupOfEach(burstsOf(attempts).filter(isQueue));
    const claimed = new Set<Attempt>();
    return attempts.flatMap((lost, i): Offence[] => {
      if (!lost.isLostWrite || lost.wasRefused) return [];
      // A key that comes again shows which attempt was the retry, and that it was a safe one.
      if (sameKey.has(lost) && sameKey.get(lost)!.at(-1) !== lost) return [];
      let { deadline } = lost;
      for (let j = i + 1; j < attempts.length && attempts[j].start <= deadline; j++) {
        const again = attempts[j];
        const isAnothersRetry = (sameKey.get(again)?.[0].start ?? Infinity) < lost.start;
        const isParallel = again.start < lost.end || burst.has(lost) && burst.get(lost) === burst.get(again);
        if (claimed.has(again) || isAnothersRetry || isParallel) continue;
        if (again.reachedUpstream && !again.wasRefused) {
          claimed.add(again);
          const how = again.keys.length === 0 ? "with no Idempotency-Key" : "under another Idempotency-Key";
          const what = `reached the upstream, lost its answer, and was sent again ${how}`;
          return [{ attempts: [lost, again], what, clearedBy: lost.keys }];
        }
        if (!again.failed) break;
        deadline = again.deadline;
      }
      return [];
    });
  },
};

/** If most of a burst was answered, its calls are independent. Otherwise they may all be retries. */
function isQueue(burst: readonly Attempt[]): boolean {
  return burst.filter(({ isLostWrite }) => isLostWrite).length * 2 < burst.length;
}

function groupOfEach(groups: readonly Attempt[][]): Map<Attempt, Attempt[]> {
  return new Map(groups.flatMap((group) => group.map((attempt) => [attempt, group])));
}
