// Runs a test that a fault failed once more in the same process, to see whether the app gets over it.
import { groupBy } from "../../base/group_by.ts";
import { noRecovery } from "../checks/no_recovery.ts";
import { showsBug, type TrialResult, withSigns } from "./result.ts";
import { type Names, shownOf } from "./shown.ts";
import type { Rounds, TrialRunner } from "./trial_runner.ts";

/** So many more failures drain the usual pool, if each leaks a place in it. */
const DRAINING = 11;

/** They are tried only for a test that can fail this quickly. */
const QUICK_MS = 500;

const TWICE: Rounds = { count: 2, faulted: [1] };
const MANY: Rounds = { count: DRAINING + 3, faulted: [1, ...Array.from({ length: DRAINING }, (_, i) => i + 3)] };

export interface Candidate {
  result: TrialResult;
  /** Whether any trial of its call failed quickly. One may have been slow only because the machine was busy. */
  isQuick: boolean;
}

/** For each call, the first trial that failed its test with an answer, and the first that did with none. */
export function worthRecovering(results: readonly TrialResult[]): Candidate[] {
  const failed = results.filter((result) =>
    result.faults.length === 1 && result.test.id !== null && result.outcome === "failed" && !showsBug(result) &&
    result.test.baseline.pages.length === 0 && !result.gotThrough && result.faults[0].fault.course &&
    result.faults[0].fault.wait !== "timeout"
  );
  const quick = new Set(
    results.filter(({ outcome, testMs }) => outcome === "failed" && testMs < QUICK_MS).map(({ faults }) =>
      faults[0].call
    ),
  );
  return [...groupBy(failed, ({ faults }) => faults[0].call)].flatMap(([call, own]) =>
    [...groupBy(own, ({ faults: [{ form }] }) => "fail" in form.rule).values()]
      .map(([result]) => ({ result, isQuick: quick.has(call) }))
  );
}

/** Gives the trial with its new sign, if the app does not recover. */
export async function tryRecovery(
  { result, isQuick }: Candidate,
  runner: TrialRunner,
  names: Names,
  priority: number,
): Promise<TrialResult | undefined> {
  const attempt = async (rounds: Rounds, isFresh = false) => {
    const ran = await runner.tryRounds(result, rounds, { priority, isFresh, isOwed: isFresh });
    return {
      ...ran,
      sign: ran.rounds[0].gaps?.length ? undefined : noRecovery(ran.trial, ran.rounds, names.endpoints),
    };
  };
  const first = await attempt(isQuick ? MANY : TWICE);
  if (!first.sign) return undefined;
  const rounds = isQuick && first.rounds[1].result === "passed" ? MANY : TWICE;
  // Many a test cannot run twice in one process, fault or no fault.
  const clean = await runner.tryRounds(result, { ...rounds, faulted: [] }, { priority, isOwed: true });
  if (!clean.rounds.every((round) => round.result === "passed")) return undefined;
  const { sign, keep } = await attempt(rounds, true);
  if (!sign) return undefined;
  keep();
  const shown = shownOf(sign, result.faults[0].call.endpoint, names);
  return { ...withSigns(result, [shown, ...result.signs]), repeat: rounds.count };
}
