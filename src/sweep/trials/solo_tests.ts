// Finds, for each call, a test that makes it and the least that has to run for that test to pass.
import { Baseline } from "../checks/baseline.ts";
import { focus, type Observation, resultOf, type TestId, type TestRun } from "../observation.ts";
import type { SweptCall } from "../plan/calls.ts";
import type { Endpoints } from "../plan/endpoints.ts";
import { FLAKY, MAKERS, type NotSwept, whyNotReplayed } from "../plan/not_swept.ts";
import { cleanConfig } from "../plan/trial_config.ts";
import type { Selection } from "../runners/runner.ts";
import { defaultLimit, fixedLimit } from "./deadline.ts";
import { WITH_NO_FAULT } from "./page_time.ts";
import type { Placement, SoloTest } from "./placement.ts";
import type { Runs } from "./runs.ts";
import { ALONE, type Claim } from "./scheduler.ts";
import { claimOf } from "./sharing.ts";
import { type EndSettings, TestEnds } from "./test_ends.ts";

/** If so many of a call's tests cannot be run apart, the others will hardly do better. */
const MAX_TESTS_TRIED = 3;

const SHARES_NOTHING: Claim = { shared: [], exclusive: [] };

export interface SoloSettings extends EndSettings {
  endpoints: Endpoints;
  timeoutMs?: number;
  /** Whether the user has said how many run side by side, and so that they can. */
  hasJobs: boolean;
}

export class SoloTests {
  /** The tests and calls that turned out not to be sweepable. */
  readonly notSwept: NotSwept[] = [];
  readonly ends: TestEnds;
  readonly #runs: Runs;
  readonly #settings: SoloSettings;
  readonly #tests = new Map<TestId, Promise<SoloTest | undefined>>();
  readonly #placements = new Map<SweptCall, Promise<Placement | undefined>>();

  constructor(runs: Runs, settings: SoloSettings) {
    this.#runs = runs;
    this.#settings = settings;
    this.ends = new TestEnds(runs, settings, (id, priority) => this.#testOf(id, priority));
  }

  /** Runs what it has to, once, at this priority. */
  place(call: SweptCall, priority: number): Promise<Placement | undefined> {
    if (!this.#placements.has(call)) this.#placements.set(call, this.#place(call, priority));
    return this.#placements.get(call)!;
  }

  /** For a call that its test makes only under other faults. */
  placeAt(call: SweptCall, placement: Placement): void {
    this.#placements.set(call, Promise.resolve(placement));
  }

  async #place(call: SweptCall, priority: number): Promise<Placement | undefined> {
    if (call.end) return await this.#placeEnd(call, priority);
    for (const occurrence of call.occurrences.slice(0, MAX_TESTS_TRIED)) {
      const test = await this.#testOf(occurrence.test, priority);
      const sample = test && this.#settings.calls.find(call, occurrence, test.records);
      if (sample) return { test, sample };
    }
    const why = "no test makes this call again when it is run apart from the others";
    this.notSwept.push({ what: call.endpoint.id, why, site: call.sites[0] ?? null });
    return undefined;
  }

  async #placeEnd(call: SweptCall, priority: number): Promise<Placement | undefined> {
    const placement = await this.ends.place(call, priority);
    if (placement !== "own") return placement;
    const what = `${call.endpoint.id}, in ${call.occurrences[0].test}`;
    if (!this.notSwept.some((one) => one.what === what)) this.notSwept.push({ what, why: MAKERS.test!, site: null });
    return undefined;
  }

  #testOf(id: TestId, priority: number): Promise<SoloTest | undefined> {
    if (!this.#tests.has(id)) this.#tests.set(id, this.#find(id, priority));
    return this.#tests.get(id)!;
  }

  async #find(id: TestId, priority: number): Promise<SoloTest | undefined> {
    const { config, clean, hasJobs } = this.#settings;
    const claimFor = ({ tests }: Selection): Claim => hasJobs ? SHARES_NOTHING : claimOf(tests, clean, config);
    if (id === null) return this.#soloTest(id, {}, claimFor({}), clean.first, [focus(clean.second, id)]);
    const inSuite = focus(clean.first, id, clean.first.exitCode);
    const attempt = async (selection: Selection, claim: Claim): Promise<{ test?: SoloTest; isCrowded: boolean }> => {
      const deadline = { atMs: defaultLimit(clean.first.durationMs).timeoutMs };
      const request = { ...selection, config: cleanConfig(config), deadline, isClean: true, watching: WITH_NO_FAULT };
      const { run, isCrowded } = await this.#runs.start({ claim, priority }, () => request);
      const { passed, records } = focus(run, id, run.exitCode);
      // One that only ran beside another's exchanges has none to show.
      const isGood = passed && !run.timedOut && (records.length > 0 || inSuite.records.length === 0);
      return {
        test: isGood ? this.#soloTest(id, selection, claim, run, [{ ...inSuite, output: "" }]) : undefined,
        isCrowded,
      };
    };
    for (const selection of selectionsFor(id, clean.first)) {
      const isByItself = selection.tests!.length === 1;
      const beside = await attempt(selection, claimFor(selection));
      // It may share what no probe sees, such as a file.
      const { test } = !beside.test && beside.isCrowded && isByItself && !selection.shortcut
        ? await attempt(selection, ALONE)
        : beside;
      if (!test) continue;
      // Had it needed its neighbours, that would explain a failure in the second run.
      if (!isByItself || resultOf(clean.second, id)?.result !== "failed") return test;
      break;
    }
    const why = resultOf(clean.second, id)?.result === "passed"
      ? "it passes only among all the other tests"
      : whyNotReplayed(clean.second, id) ?? FLAKY;
    this.notSwept.push({ what: id, why, site: null });
    return undefined;
  }

  #soloTest(id: TestId, selection: Selection, claim: Claim, run: Observation, others: TestRun[]): SoloTest {
    const { config, endpoints, timeoutMs } = this.#settings;
    const own = focus(run, id, run.exitCode);
    const cleanMs = id === null ? Math.max(run.durationMs, others[0].durationMs) : run.durationMs;
    const limit = timeoutMs === undefined
      ? defaultLimit(cleanMs, config.verdict?.expect?.timeoutMs)
      : fixedLimit(cleanMs, id === null ? timeoutMs : Math.max(timeoutMs, cleanMs + timeoutMs / 2));
    const baseline = new Baseline([own, ...others], endpoints);
    return { id, selection, claim, limit, baseline, exitCode: run.exitCode, records: own.records };
  }
}

/** The ways to run a test, the cheapest first: by itself, after those before it in its file, and after all before it. */
function selectionsFor(id: string, { tests: all }: Observation): Selection[] {
  const own = resultOf({ tests: all }, id)!;
  const parents = new Set(all.map(({ parent }) => parent));
  const earlier = all.slice(0, all.indexOf(own)).filter((test) => test.result === "passed" && !parents.has(test.id));
  const inFile = earlier.filter(({ file }) => file === own.file);
  const [alone, ...after] = [[], inFile, earlier].filter(({ length }, i, lists) => length !== lists[i - 1]?.length)
    .map((before) => ({ tests: [...before, own].map(({ id, file }) => ({ id, file })) }));
  return [...own.shortcut ? [{ ...alone, shortcut: own.shortcut }] : [], alone, ...after];
}
