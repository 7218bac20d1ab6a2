import type { Endpoints } from "../plan/endpoints.ts";
import type { TrialResult } from "./result.ts";

/**
 * A test that passes when its first call to an endpoint fails, and fails when all of them do, checks only a later call.
 * So the first one's trials show little.
 */
export function laterCallNotes(results: readonly TrialResult[], endpoints: Endpoints): string[] {
  const single = results.filter(({ faults }) => faults.length === 1);
  return single.filter(({ faults: [{ call, fault }], outcome }) =>
    fault.name === "outage" && outcome === "failed" && call.number === 1
  )
    .flatMap((outage) => {
      const { endpoint } = outage.faults[0].call;
      const others = single.filter((one) => one !== outage && one.faults[0].call.endpoint === endpoint);
      const count = new Set(
        outage.test.records.filter((one) => endpoints.of(one) === endpoint).map(({ callId }) => callId),
      ).size;
      const tried = new Set(others.map(({ faults }) => faults[0].call)).size;
      const isBlind = others.length > 0 &&
        others.every(({ outcome, wasRetried }) => outcome !== "failed" && !wasRetried);
      return isBlind && count > tried
        ? `${endpoint.id} is not retried, yet only its outage failed a test. So the tests check a later one of its ${count} ` +
          "calls than met the other faults; --calls tries more of them."
        : [];
    });
}
