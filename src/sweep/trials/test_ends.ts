// Finds the first and the last exchange that a test has with a TCP service through the project's code.
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import type { Config } from "../../rules/config/schema.ts";
import type { PlacedError } from "../../run/probes/report.ts";
import { reset } from "../faults/reset.ts";
import { focus, type Observation, type TestId, type TestRun } from "../observation.ts";
import type { Calls, SweptCall } from "../plan/calls.ts";
import type { CleanRuns } from "../plan/clean_runs.ts";
import { isAnswered, isExchange, testsOf } from "../exchanges.ts";
import { type Aimed, injectionOf } from "../plan/trial.ts";
import { trialConfig } from "../plan/trial_config.ts";
import type { Sources } from "../sources.ts";
import { deadlineFor } from "./deadline.ts";
import type { Runs } from "./runs.ts";
import type { Placement, SoloTest } from "./placement.ts";
import { MISTAKE } from "../checks/crash.ts";

/** How many exchanges of a test's own, such as the query that checks its result, are stepped over at one end. */
const MAX_STEPS = 16;

/** In JavaScript a function that returns a promise unawaited is in no stack, so the test's line has to show the query. */
const QUERIES =
  /\b(query\w*|exec\w*|sql|connect|begin|commit|rollback|end|quit|ping)\s*[(`]|\b(redis|client|pool|db|knex|prisma)\s*[.(]/i;

type Ran = { run: Observation; isCrowded: boolean };

interface Found extends Placement {
  /** Whether the test makes it itself. */
  isOwn: boolean;
}

export interface EndSettings {
  config: Config;
  clean: CleanRuns;
  calls: Calls;
  sources: Sources;
}

/** No probe tells who sends an exchange. But if its connection is reset, the stack of the test's error does. */
export class TestEnds {
  readonly #runs: Runs;
  readonly #settings: EndSettings;
  readonly #testOf: (id: TestId, priority: number) => Promise<SoloTest | undefined>;
  readonly #found = new Map<string, Promise<Found | undefined>>();
  /** By their configs: the runs that found a call, each of which is also its trial of a reset. */
  readonly #spare = new Map<string, Ran>();
  readonly #lines = new Set<string>();

  constructor(
    runs: Runs,
    settings: EndSettings,
    testOf: (id: TestId, priority: number) => Promise<SoloTest | undefined>,
  ) {
    this.#runs = runs;
    this.#settings = settings;
    this.#testOf = testOf;
  }

  /** Gives `own` for a test that only makes its own queries, unless nothing else calls that service. */
  async place(call: SweptCall, priority: number): Promise<Placement | "own" | undefined> {
    const found = await this.#find(call, priority);
    if (!found) return undefined;
    const others = this.#settings.calls.all.filter(({ endpoint }) => endpoint === call.endpoint);
    for (const other of found.isOwn ? others : []) {
      if ((await this.#find(other, priority))?.isOwn === false) return "own";
    }
    const first = others.find(({ occurrences }) => occurrences[0].test === found.test.id)!;
    if (call.end === "last" && (await this.#find(first, priority))?.sample === found.sample) return undefined;
    const { sites } = found.sample.origin!;
    call.sites = sites.slice(0, 1);
    const lines = JSON.stringify([call.endpoint.id, sites, found.sample.session?.isOpening]);
    return { ...found, isRepeat: sites.length > 0 && this.#lines.size === this.#lines.add(lines).size };
  }

  takeRun(config: string): Ran | undefined {
    const ran = this.#spare.get(config);
    this.#spare.delete(config);
    return ran;
  }

  #find(call: SweptCall, priority: number): Promise<Found | undefined> {
    const key = `${call.endpoint.id} ${call.number}`;
    if (!this.#found.has(key)) this.#found.set(key, this.#search(call, priority));
    return this.#found.get(key)!;
  }

  async #search(call: SweptCall, priority: number): Promise<Found | undefined> {
    const { config: own, sources } = this.#settings;
    const test = await this.#testOf(call.occurrences[0].test, priority);
    const all = test?.records.filter((one) => one.service === call.endpoint.owner.service && isAnswered(one)) ?? [];
    if (!test || all.length === 0) return undefined;
    const inwards = (call.end === "last" ? all.toReversed() : all).slice(0, MAX_STEPS)
      .map((sample) => ({ test, sample, bytes: this.#steadySize(test.id, sample) }));
    if (test.id === null) return { ...inwards[0], isOwn: false };
    for (const [step, placement] of inwards.entries()) {
      const { sample, bytes } = placement;
      const before = test.records.slice(0, test.records.indexOf(sample));
      const config = trialConfig(own, [{ ...injectionOf(call, reset)!, sample, before, bytes }], test.id, []);
      const ran = await this.#runs.start(
        { claim: test.claim, priority, isOwed: step > 0 },
        () => ({ ...test.selection, config, deadline: deadlineFor(test), isClean: false }),
      );
      const { error, records } = focus(ran.run, test.id, test.exitCode);
      // An assertion or a mistake comes later than the query, and tells nothing of where that was.
      const thrown = error && records.some(isFaulted) && !error.isAssertion && !MISTAKE.test(error.type)
        ? error
        : undefined;
      sample.origin = { ...sample.origin!, sites: thrown?.sites ?? [], testSite: error?.testSite ?? null };
      if (thrown && isTestsOwn(thrown, sources)) continue;
      this.#spare.set(config, ran);
      return { ...placement, isOwn: false };
    }
    return { ...inwards[0], isOwn: true };
  }

  /** Its size, if the test sends such a message in every run. */
  #steadySize(test: TestId, { service, messageBytes }: TrafficRecord): number | undefined {
    const { first, second } = this.#settings.clean;
    const isLike = (one: TrafficRecord): boolean =>
      one.service === service && one.messageBytes === messageBytes && testsOf(one).includes(test);
    return [first, second].every(({ records }) => records.some(isLike)) ? messageBytes : undefined;
  }
}

function isTestsOwn({ sites, testSite }: PlacedError, sources: Sources): boolean {
  return sites.length === 0 && testSite !== null &&
    (/\.py:\d+$/.test(testSite) || QUERIES.test(sources.lineAt(testSite)));
}

/** Gives the exchange that met a fault the lines that its sample is known to come from. */
export function lendLines(faults: readonly Aimed[], run: TestRun): void {
  for (const { sample, bytes } of faults.filter(({ sample }) => isExchange(sample))) {
    const met = run.records.find((one) => one.service === sample.service && isFaulted(one));
    if (!met?.origin) continue;
    const { sites = [], testSite } = bytes === undefined || met.messageBytes === bytes ? sample.origin! : {};
    met.origin = { ...met.origin, sites, testSite: testSite ?? run.error?.testSite ?? null };
  }
}
