// A test that passes though its call failed for good cannot tell what the app made of that. Another test of the call may.
import { groupBy } from "../../base/group_by.ts";
import type { Calls, Occurrence } from "../plan/calls.ts";
import { planTrials, type Trial } from "../plan/trial.ts";
import type { TrialResult } from "./result.ts";

const MAX_TESTS = 3;

/** One trial in each of a few other tests, first those whose mock or server answers differently, such as no where this had yes. */
export function trialsInOtherTests(results: readonly TrialResult[], calls: Calls): Trial[] {
  const blind = results.filter(({ faults, outcome, gotThrough, tookAnotherWay, test }) =>
    faults.length === 1 && test.id !== null && outcome === "survived" && !gotThrough && !tookAnotherWay &&
    faults[0].fault.course && !faults[0].call.endpoint.write && !faults[0].call.isExtra &&
    faults[0].call.occurrences[0].record.status! < 400
  );
  return [...groupBy(blind, ({ faults }) => faults[0].call)].flatMap(([call, own]) => {
    // A client that does not read the body gets over one that breaks off.
    const result = own.find(({ reachedUpstream }) => !reachedUpstream);
    if (!result) return [];
    const answerOf = ({ record }: Occurrence): string | undefined => record.texts?.response;
    const used = call.occurrences.find(({ test }) => test === result.test.id)!;
    const others = call.occurrences.filter((occurrence) => occurrence !== used);
    const byAnswer = [...groupBy(others.filter((one) => answerOf(one) !== answerOf(used)), answerOf).values()];
    const picked = new Set([...byAnswer.map(([first]) => first), ...others]);
    return [...picked].slice(0, MAX_TESTS)
      .flatMap((occurrence) => planTrials([calls.addIn(call, occurrence)], [result.faults[0].fault]));
  });
}
