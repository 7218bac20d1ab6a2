// A call that a test makes only under a fault, such as a fallback, is swept on top of that fault.
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { segmentsOf, templateOf } from "../../base/shared/path_segments.ts";
import { Baseline } from "../checks/baseline.ts";
import type { TestRun } from "../observation.ts";
import { sitesOf } from "../plan/callers.ts";
import type { Calls, SweptCall } from "../plan/calls.ts";
import type { Endpoints } from "../plan/endpoints.ts";
import { makerOf } from "../plan/sightings.ts";
import type { Trial } from "../plan/trial.ts";
import type { TrialResult } from "./result.ts";
import type { SoloTests } from "./solo_tests.ts";
import type { TrialRunner } from "./trial_runner.ts";

interface Lead {
  trial: TrialResult;
  record: TrafficRecord;
  /** A trial that the test passes is the better one to build on, and of those the earliest. */
  rank: [failed: number, priority: number];
}

interface Parts {
  endpoints: Endpoints;
  calls: Calls;
  solo: SoloTests;
  runner: TrialRunner;
}

export class Fallbacks {
  readonly #parts: Parts;
  /** By what the request looks like. */
  readonly #leads = new Map<string, Lead>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  notice(run: TestRun, trial: TrialResult, priority: number): void {
    if (run.timedOut || trial.outcome === "not-reached") return;
    const usual = new Set(trial.test.records.map(lookOf));
    const rank: Lead["rank"] = [Number(!run.passed), priority];
    for (const record of run.records.filter((one) => this.#isNew(one, trial) && !usual.has(lookOf(one)))) {
      const lead = { trial, record, rank };
      if (byRank(lead, this.#leads.get(lookOf(record)) ?? lead) <= 0) this.#leads.set(lookOf(record), lead);
    }
  }

  /** Gives the new calls, each with the trial that reveals it. Run that twice: a path segment that changes between runs is an id. */
  async *reveal(): AsyncGenerator<{ calls: SweptCall[]; under: Trial }> {
    const { endpoints, calls, solo, runner } = this.#parts;
    const leads = [...this.#leads.values()].sort(byRank);
    this.#leads.clear();
    const followed = new Set<string>();
    for (const { trial, record } of leads) {
      if (followed.has(trial.id) || calls.covers(record)) continue;
      followed.add(trial.id);
      const runs: TestRun[] = [];
      const attempt = { priority: 0, keeps: () => false, inspect: (run: TestRun) => void runs.push(run) };
      while (runs.length < 2) await runner.try(trial, attempt);
      const { records } = runs[0];
      endpoints.learn([records, runs[1].records], { inBoth: true });
      const test = { ...trial.test, baseline: new Baseline(runs, endpoints), records };
      const found = calls.learn(
        records.filter((one) => this.#isNew(one, trial)).map((record) => ({ test: test.id, record })),
      );
      for (const call of found) solo.placeAt(call, { test, sample: call.occurrences[0].record });
      yield { calls: found, under: trial };
    }
  }

  #isNew(record: TrafficRecord, { faults: [{ call }] }: Trial): boolean {
    const maker = makerOf(record);
    return (maker === "app" || maker === makerOf(call.occurrences[0].record)) && !this.#parts.calls.covers(record);
  }
}

function lookOf(record: TrafficRecord): string {
  const { service, method, url, operation } = record;
  return JSON.stringify([service, method, templateOf(segmentsOf(pathOf(url))), operation, sitesOf(record)[0]]);
}

function byRank({ rank: a }: Lead, { rank: b }: Lead): number {
  return a[0] - b[0] || a[1] - b[1];
}
