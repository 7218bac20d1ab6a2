import { hash } from "../../base/hash.ts";
import { draw } from "../../rules/rule_set/random.ts";
import type { TestId } from "../observation.ts";
import { type Injection, type Trial, trialOf } from "./trial.ts";

const MAX_FAULTS = 4;

/** A fault that a test survived. */
export interface Survived extends Injection {
  test: TestId;
}

/** Up to `count` different trials of two to four faults in one test, each on another endpoint. The same seed gives the same ones. */
export function randomTrials(pool: readonly Survived[], count: number, seed: string | number): Trial[] {
  const trials = new Map<string, Trial>();
  for (let round = 0; trials.size < count && round < 20 * count; round++) {
    const random = (purpose: string, index = 0): number => draw(hash(`${seed} ${round}`), purpose, index);
    const size = 2 + Math.floor(random("size") * (MAX_FAULTS - 1));
    const chosen: Injection[] = [];
    for (let left = pool; left.length > 0 && chosen.length < size;) {
      const pick = left[Math.floor(random("pick", chosen.length) * left.length)];
      chosen.push(pick);
      left = left.filter(({ call, test }) => test === pick.test && call.endpoint !== pick.call.endpoint);
    }
    const trial = trialOf(chosen.sort((a, b) => a.call.endpoint.id < b.call.endpoint.id ? -1 : 1));
    if (chosen.length > 1) trials.set(trial.id, trial);
  }
  return [...trials.values()];
}

/** The trials of some of a trial's faults, the fewest first. Each fault alone has been tried already. */
export function smallerTrials({ faults }: Trial): Trial[] {
  const subsets = faults.reduce<Injection[][]>((all, one) => [...all, ...all.map((subset) => [...subset, one])], [[]]);
  return subsets.filter(({ length }) => length > 1 && length < faults.length)
    .sort((a, b) => a.length - b.length).map((subset) => trialOf(subset));
}
