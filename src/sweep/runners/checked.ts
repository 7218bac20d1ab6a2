import type { Observation } from "../observation.ts";
import { Unsweepable } from "../unsweepable.ts";
import { quoted } from "./output.ts";
import type { RunRequest, TestRunner } from "./runner.ts";

/** A check that takes longer does not hold. */
const CHECK_MS = 60_000;

/** Holds every run to the user's own rule, `--check`. The runs must come one at a time. */
export class CheckedRunner implements TestRunner {
  /** How many trials the rule could not judge, since an earlier run had broken it for good. */
  unchecked = 0;
  readonly #tests: TestRunner;
  readonly #check: TestRunner;
  readonly #cleanConfig: string;
  #holds?: boolean;

  constructor(tests: TestRunner, check: TestRunner, cleanConfig: string) {
    this.#tests = tests;
    this.#check = check;
    this.#cleanConfig = cleanConfig;
  }

  async run(request: RunRequest): Promise<Observation> {
    const { tests, shortcut, isClean } = request;
    // A run with no fault may put right what a trial left behind.
    if (!isClean && !this.#holds) {
      await this.run({ tests, shortcut, config: this.#cleanConfig, deadline: { atMs: Infinity }, isClean: true });
    }
    const heldBefore = this.#holds;
    const run = await this.#tests.run(request);
    const ran = await this.#check.run({ config: this.#cleanConfig, deadline: { atMs: CHECK_MS }, isClean: false });
    const holds = this.#holds = ran.exitCode === 0 && !ran.timedOut;
    if (heldBefore === undefined && !holds && !run.timedOut) {
      const how = ran.timedOut ? "did not end within a minute" : `exited with ${ran.exitCode}`;
      throw new Unsweepable(
        [`After a run with no fault, --check ${how}. It has to hold then.`, ...quoted(ran.output)].join("\n"),
      );
    }
    if (!isClean && !heldBefore) this.unchecked++;
    return heldBefore ? { ...run, check: { holds, output: ran.output } } : run;
  }
}
