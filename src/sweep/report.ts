import { spawnSync } from "node:child_process";
import { VERSION } from "../base/version.ts";
import { partsOfTestId } from "../run/probes/protocol.ts";
import type { Acceptor } from "./accept.ts";
import { groupBugs } from "./bugs.ts";
import type { Trial } from "./plan/trial.ts";
import { GENERATOR, type PlannedTrial, type Report, type ReportedTrial } from "./report_schema.ts";
import type { Secrets } from "./secrets.ts";
import { Sources } from "./sources.ts";
import type { SweepResult } from "./sweep.ts";
import type { TrialResult } from "./trials/result.ts";

export interface ReportSettings {
  /** As a shell would take it. */
  command: string;
  /** The project's folder. */
  root: string;
  replay(trial: TrialResult): string;
  isAccepted: Acceptor;
  secrets: Secrets;
}

/** The one place where a sweep's result becomes what people and programs see, and so where credentials are taken out. */
export function reportOf(result: SweepResult, settings: ReportSettings): Report {
  const { runners, tests, faults, endpoints, trials, notTried, notSwept, notes, gaps } = result;
  return settings.secrets.hideIn({
    generator: `${GENERATOR} ${VERSION}`,
    date: new Date().toISOString(),
    ...{ command: settings.command, folder: folderInRepository(settings.root), runners, tests },
    ...groupBugs(trials, settings.isAccepted, new Sources(settings.root)),
    faults: faults.map(({ name }) => name),
    endpoints: endpoints.map(({ id, sample: { service }, method, route, operation, write }) => (
      { id, service: service ?? undefined, method, route, operation, write }
    )),
    trials: trials.map((trial) => reported(trial, settings)),
    notTried: notTried.map(({ id }) => id),
    notTriedPlans: notTried.map(planned),
    notSwept,
    notes: [...gaps, ...notes],
    gaps,
  });
}

function folderInRepository(cwd: string): string {
  return spawnSync("git", ["rev-parse", "--show-prefix"], { cwd, encoding: "utf8" }).stdout?.trim() ?? "";
}

function planned({ id, faults, revealing }: Trial): PlannedTrial {
  return {
    id,
    faults: faults.map(({ call: { endpoint, number, end, occurrences: [{ test }] }, fault }) => ({
      endpoint: endpoint.id,
      fault: fault.name,
      ...number > 1 && { call: number },
      ...end && { exchange: test === null ? end : `${end} in ${partsOfTestId(test).at(-1)}` },
    })),
    revealing,
    site: faults.at(-1)!.call.sites.at(-1) ?? null,
  };
}

function reported(trial: TrialResult, { isAccepted, replay }: ReportSettings): ReportedTrial {
  const { outcome, headline, details, exitCode, durationMs, error, config, log, screenshots } = trial;
  const { timeline, usualTimeline, laterAttempts, errorLines, lastLines, signs } = trial;
  const counting = signs.filter((sign) => !isAccepted(sign));
  return {
    ...planned(trial),
    test: trial.test.id,
    problem: counting.some(({ level }) => level === "bug"),
    accepted: signs.length > 0 && counting.length === 0,
    findings: signs.flatMap(({ finding }) => finding ?? []),
    ...{ outcome, headline, details, fix: signs[0]?.fix, exitCode, durationMs, error, config, log },
    ...{ timeline, usualTimeline, laterAttempts, errorLines, lastLines, screenshots },
    ...{ replay: replay(trial), onReplay: signs[0]?.onReplay },
  };
}
