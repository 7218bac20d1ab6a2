// Nothing is believed on one run, and nothing is blamed on a fault that a test does without it.
import { inForm } from "../plan/trial.ts";
import { asFlaky, isInconclusive, type TrialResult, withSigns } from "./result.ts";
import type { Runs } from "./runs.ts";
import type { SoloTest } from "./placement.ts";
import type { Attempt, TrialRunner, Tried } from "./trial_runner.ts";
import { isExchange } from "../exchanges.ts";

/** How many more times a flaky test's failure has to come, after the first two. */
const FLAKY_REPEATS = 4;

const CROWDED = "A trial went otherwise beside others than alone, so the tests' runs probably disturb each other, " +
  "as through a file or a database. Those in doubt were run again alone, but sweep with --jobs 1 to be sure.";

const BROKEN =
  "failed with no fault too by the end, so its last failures count as flaky. It is flaky by itself, or a " +
  "trial left state behind, such as a half-made record upstream.";

const NOT_ALONE = "It has yet to be run again by itself.";

/** How a trial stands after another run. */
interface Repeated {
  result: TrialResult;
  isSame: boolean;
  isCrowded: boolean;
}

export class Confirmation {
  readonly notes: Set<string> = new Set();
  /** Whether state that a run left behind has kept trials from their faults. */
  isObstructed = false;
  readonly #runner: TrialRunner;
  readonly #runs: Runs;
  /** By cause: whether a trial has shown it twice. Others that show it are then not run again. */
  readonly #causes = new Map<string, Promise<boolean>>();
  /** By fault and cause, the last trial that was in doubt. */
  readonly #settledAlone = new Map<string, Promise<TrialResult>>();
  readonly #flaky = new Set<SoloTest["id"]>();
  /** For the trials that rest on a test's failing or not ending: how many runs had ended by then. */
  readonly #failures = new Map<string, number>();
  /** Whether a client with no probe has yet to outlast a long wait, which would show that it has no timeout. */
  #isPatient = true;

  constructor(runner: TrialRunner, runs: Runs) {
    this.#runner = runner;
    this.#runs = runs;
  }

  /** With `isInDoubt`, the result blames nobody, and `settleAlone` has the last word. */
  async settle(tried: Tried, attempt: Attempt): Promise<{ result: TrialResult; isInDoubt: boolean }> {
    if (tried.isCrowded && tried.signs.some(({ proof }) => proof === "ending")) {
      return { result: asFlaky(tried, NOT_ALONE), isInDoubt: true };
    }
    const isUnexplained = tried.outcome === "not-reached" && !tried.hasStrayed && !tried.passed;
    if (isUnexplained && !tried.isCrowded && tried.test.baseline.passes) this.#flaky.add(tried.test.id);
    if (isUnexplained) this.#failures.set(tried.id, this.#runner.ended);
    const { result, isCrowded } = await this.#confirm(tried, attempt);
    if (result.signs.length > 0 && !result.passed && result.outcome !== "finding") {
      this.#failures.set(tried.id, this.#runner.ended);
    }
    return { result, isInDoubt: isInconclusive(result) && (tried.isCrowded || isCrowded) };
  }

  /** `first` is how the trial went beside others. Runs alone are slow, so trials with the same fault and cause share one. */
  async settleAlone(first: Tried, given: Attempt): Promise<TrialResult> {
    if (first.signs.length === 0) return await this.#runAlone(first, given);
    const causeOf = ({ faults, signs }: TrialResult): string =>
      JSON.stringify([faults.map(({ fault }) => fault.name), signs.map(({ id }) => id)]);
    const earlier = this.#settledAlone.get(causeOf(first));
    const settling = earlier?.then((one) => causeOf(one) === causeOf(first) ? first : this.#runAlone(first, given)) ??
      this.#runAlone(first, given);
    this.#settledAlone.set(causeOf(first), settling);
    return await settling;
  }

  async #runAlone(first: Tried, given: Attempt): Promise<TrialResult> {
    const attempt = { ...given, isAlone: true };
    const alone = (await this.#runner.try(first, attempt))!;
    if (alone.outcome !== first.outcome) this.notes.add(CROWDED);
    return (await this.settle(alone, attempt)).result;
  }

  /** A test that fails twice under a fault may be failing by itself: now and then, or ever since some trial broke it. */
  async checkTests(results: Map<string, TrialResult>): Promise<void> {
    const byTest = new Map<SoloTest["id"], TrialResult[]>();
    for (const id of this.#failures.keys()) {
      const result = results.get(id);
      if (result) byTest.set(result.test.id, [...byTest.get(result.test.id) ?? [], result]);
    }
    const excuse = (result: TrialResult): unknown => results.set(result.id, asFlaky(result));
    await this.#runs.all([...byTest].map(async ([id, failures]) => {
      const name = id === null ? "The command" : `The test ${id}`;
      const latest = failures.filter((one) => !this.#runner.hasPassedSince(one.test, this.#failures.get(one.id)!));
      if (latest.length > 0 && !await this.#runner.stillPasses(latest[0].test)) {
        latest.filter(({ outcome }) => outcome !== "not-reached").forEach(excuse);
        this.isObstructed = true;
        return this.notes.add(`${name} ${BROKEN}`);
      }
      if (!this.#flaky.has(id) || failures.every(isInconclusive)) return;
      this.notes.add(`${name} is flaky: the same run gave different results. So a failure had to come six times.`);
      for (const failure of failures.filter(({ outcome }) => outcome === "failed")) {
        let isSame = true;
        for (let i = 0; isSame && i < FLAKY_REPEATS; i++) ({ isSame } = await this.#repeat(failure, { priority: 0 }));
        if (!isSame) excuse(failure);
      }
    }));
  }

  async #confirm(tried: Tried, attempt: Attempt): Promise<Repeated> {
    const causes = tried.signs.map(({ id }) => id);
    const isKnown = tried.signs.every(({ proof }) => proof !== "ending") &&
      causes.every((one) => this.#causes.has(one)) &&
      (await Promise.all(causes.map((cause) => this.#causes.get(cause)))).every(Boolean);
    if (isKnown) return { result: tried, isSame: true, isCrowded: false };
    const isAlone = attempt.isAlone ||
      tried.signs.some(({ proof, level }) => proof === "ending" || proof === "error" && level === "bug");
    const again = this.#repeat(tried, { ...attempt, isOwed: true, isAlone });
    for (const cause of causes) {
      this.#causes.set(cause, again.then(({ result }) => result.signs.some(({ id }) => id === cause), () => false));
    }
    return await again;
  }

  /** A bug has to show in a fresh process, which a shortcut may not give. */
  async #repeat(first: TrialResult, given: Attempt): Promise<Repeated> {
    const { form, call: { occurrences: [{ record }] } } = first.faults.at(-1)!;
    const trial = form.again && first.signs[0].kind === "ignored-retry-after" ? inForm(first, form.again()) : first;
    // A pool's limit may be long where its driver has none at all.
    const isPatient = (this.#isPatient || isExchange(record)) && first.signs[0].kind === "hang" &&
      !record.origin?.isProbed;
    const run = async (isFresh: boolean): Promise<Tried> =>
      (await this.#runner.try(trial, { ...given, inspect: undefined, keeps: () => false, isFresh, isPatient }))!;
    const isFresh = first.test.selection.shortcut !== undefined && first.signs.some(({ level }) => level === "bug");
    let again = await run(isFresh);
    // The user's command may not get as far as the test, as when a step before it needs the others to have run.
    if (isFresh && again.outcome === "not-reached") again = await run(false);
    const { isCrowded } = again;
    if (isPatient && again.outcome === "hung" && !isExchange(record)) this.#isPatient = false;
    if (isPatient && again.signs[0]?.kind === "long-timeout") return { result: again, isSame: false, isCrowded };
    // A check that stays broken cannot be broken a second time.
    const signs = first.signs.filter(({ kind }) =>
      again.signs.some((sign) => sign.kind === kind) || kind === "broken-check" && !again.wasChecked
    );
    if (first.outcome === "failed" && again.passed && !isCrowded) this.#flaky.add(first.test.id);
    return { result: signs.length > 0 ? withSigns(first, signs) : asFlaky(first), isSame: signs.length > 0, isCrowded };
  }
}
