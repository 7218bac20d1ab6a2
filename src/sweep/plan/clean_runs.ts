import { formatDuration } from "../../base/words.ts";
import type { Config } from "../../rules/config/schema.ts";
import { asSentence, noTraffic } from "../../run/advice.ts";
import type { TestRef } from "../../run/probes/protocol.ts";
import { focus, type Observation, testOf } from "../observation.ts";
import { quoted } from "../runners/output.ts";
import type { Deadline, TestRunner } from "../runners/runner.ts";
import { Unsweepable } from "../unsweepable.ts";
import { sightingsIn } from "./sightings.ts";
import { cleanConfig } from "./trial_config.ts";
import { redactUrl } from "../../base/redact/redact.ts";

export const ABOUT_LANES =
  "A lane's rules replace the sweep's, so no fault can reach them. Have those tests use CHAOS_URL itself, " +
  "or grade their own faults with run.";

const NO_CACHE = "Turn that off, as with Gradle's --rerun-tasks.";

export interface CleanRuns {
  first: Observation;
  /** Of the tests that make calls. It tells ids from names, and fixed ports from free ones. */
  second: Observation;
  /** The tests that failed in both, and passed once their calls went straight to their servers. */
  disturbed: Set<string>;
}

export interface CleanRunOptions {
  config: Config;
  tests?: TestRef[];
  timeoutMs?: number;
  /** Whether the command compiles before its runner starts, which may take longer than any test. */
  compilesFirst: boolean;
}

/** Runs the command twice with no fault, and refuses one of which a trial would prove nothing. */
export async function cleanRuns(runner: TestRunner, options: CleanRunOptions): Promise<CleanRuns> {
  const { config, timeoutMs, compilesFirst } = options;
  const run = async (tests: TestRef[] | undefined, redirects = true): Promise<Observation> => {
    const deadline = untilRunnerStarts(compilesFirst ? undefined : timeoutMs);
    const ran = await runner.run({ config: cleanConfig(config), tests, deadline, isClean: true, redirects });
    if (ran.timedOut) refuse(ran, ran.stalled ?? `With no fault, the command ${howItEnded(ran)}.`);
    return ran;
  };
  const first = await run(options.tests);
  const calling = testsThatCall(first);
  const second = calling?.length === 0 ? first : await run(calling ?? options.tests);
  if (first.tests.length === 0) requirePassing(first, second);
  requireTraffic(first, second, config);
  const failing = calling?.filter(({ id }) => hasFailed(first, id) && hasFailed(second, id)) ?? [];
  const direct = failing.length > 0 && config.discover ? await run(failing, false) : undefined;
  return {
    first,
    second,
    disturbed: new Set(direct?.tests.filter((test) => test.result === "passed").map(({ id }) => id)),
  };
}

function hasFailed(run: Observation, id: string): boolean {
  return run.tests.some((test) => test.id === id && test.result !== "passed" && test.result !== "skipped");
}

/** Nothing, if the whole command has to run. */
function testsThatCall(run: Observation): TestRef[] | undefined {
  const swept = new Set(sightingsIn(run).map(({ test }) => test));
  if (swept.has(null) || run.tests.length === 0) return undefined;
  const calling = new Set(run.records.map(testOf));
  return run.tests.filter(({ id, result }) => swept.has(id) || calling.has(id) && result === "failed")
    .map(({ id, file }) => ({ id, file }));
}

/** A time limit is for one test. It limits a clean run only where the whole command is that test. */
function untilRunnerStarts(timeoutMs = Infinity): Deadline {
  const deadline = {
    atMs: timeoutMs,
    onEvent({ type }: { type: string }): void {
      if (type === "runner") deadline.atMs = Infinity;
    },
  };
  return deadline;
}

function refuse(run: Observation, ...why: string[]): never {
  throw new Unsweepable([...why, ...quoted(run.output), ...run.notes].join("\n"));
}

function howItEnded({ timedOut, durationMs, exitCode }: Observation): string {
  return timedOut ? `was still running after ${formatDuration(durationMs)}` : `exited with ${exitCode}`;
}

function requirePassing(...runs: Observation[]): void {
  const failed = runs.filter((run) => !focus(run, null).passed);
  if (failed.length === 0) return;
  if (failed[0].isReplayed) {
    const gaps = failed[0].gaps?.slice(0, 3).map(({ message }) => asSentence(message)) ?? [];
    const why = `With its remote hosts answered from a recording, the command ${howItEnded(failed[0])}.`;
    refuse(
      failed[0],
      why,
      ...gaps,
      "Give those hosts stubs or stand-ins, or let the trials reach them with --live HOST.",
    );
  }
  const why = failed.length < runs.length
    ? `The command is flaky by itself: with no fault, it passed once and ${howItEnded(failed[0])} once.`
    : `The command fails with no fault: it ${howItEnded(failed[0])}.`;
  refuse(failed[0], why, "A sweep needs tests that pass.");
}

function requireTraffic(first: Observation, second: Observation, config: Config): void {
  if (first.changedRules || second.changedRules) {
    throw new Unsweepable("The command reloads the proxy's rules, which would replace the sweep's. Grade it with run.");
  }
  const records = [...first.records, ...second.records];
  if (records.length === 0 && first.laneRequests > 0) {
    throw new Unsweepable(`All of the command's requests go through lanes. ${ABOUT_LANES}`);
  }
  if (records.length === 0) return;
  if (second.records.length === 0 && first.tests.length === 0) {
    throw new Unsweepable(
      "The command sent requests in its first run and none in its second, so it probably caches its results. " +
        NO_CACHE,
    );
  }
  if (!records.some(({ reachedUpstream }) => reachedUpstream)) {
    const { service, host, intercepted } = records[0];
    const [place, remedy] = service === null
      ? intercepted ? [host, "answer it from a recording, with --replay"] : [config.target, "name it with --target"]
      : [config.services?.[service].target ?? host, `give the service ${service} a stand-in as its target`];
    throw new Unsweepable(`None of the command's requests reached ${redactUrl(place ?? "")}. Start it, or ${remedy}.`);
  }
}

/** For a run in which no call can be swept. */
export function whyNoCalls({ tests, records, exitCode, output }: Observation, config: Config): string[] {
  if (exitCode !== 0 && !tests.some(({ result }) => result === "passed")) {
    return [
      `The command fails with no fault: it exited with ${exitCode}.`,
      "A sweep needs tests that pass.",
      ...quoted(output),
    ];
  }
  if (records.length > 0) return ["None of the command's calls can be swept."];
  return [noTraffic(config), ...tests.length === 0 ? [`Or it may have cached its results. ${NO_CACHE}`] : []];
}
