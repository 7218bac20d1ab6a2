import { formatDuration, plural } from "../base/words.ts";
import type { Config } from "../rules/config/schema.ts";
import { asSentence, clientNotes, idleServices, noTraffic } from "../run/advice.ts";
import { type Observation, observe, passed, type Subject } from "./observe.ts";
import { linesOf } from "./output.ts";
import { configText } from "./trial.ts";

/** The command cannot be swept as it is. The message says why, and what to do. */
export class Unsweepable extends Error {}

const LANES =
  "A lane's rules replace the sweep's, so no fault can reach them. Have those tests use CHAOS_URL itself, " +
  "or grade their own faults with run.";

const NO_CACHE = "Turn that off: for go test with -count=1, and for Gradle with --rerun-tasks.";

/** Runs the command twice with no fault, and refuses one of which a trial would prove nothing. */
export async function cleanRuns(
  subject: Subject,
  config: Config,
  timeoutMs: number | undefined,
): Promise<{ runs: [Observation, Observation]; notes: string[] }> {
  const once = (): Promise<Observation> =>
    observe(subject, configText(config, [], []), { atMs: timeoutMs ?? Infinity });
  const first = await once();
  // One that is too slow is not given the time again.
  const runs: [Observation, Observation] = [first, first.timedOut ? first : await once()];
  const failed = runs.find((run) => !passed(run));
  const aboutClients = clientNotes(first);
  if (failed) throw new Unsweepable([whyFailed(failed, runs.some(passed)), ...aboutClients].join("\n"));
  if (runs.some((run) => run.changedRules)) {
    throw new Unsweepable("The command reloads the proxy's rules, which would replace the sweep's. Grade it with run.");
  }
  const { laneRequests, recordsLeftOut, findings } = first;
  const records = runs.flatMap((run) => run.records);
  if (records.length === 0) {
    throw new Unsweepable(
      laneRequests > 0
        ? `All of the command's requests go through lanes. ${LANES}`
        : [noTraffic(config), `Or it may have cached its results. ${NO_CACHE}`, ...aboutClients].join("\n"),
    );
  }
  if (runs[1].records.length === 0) {
    throw new Unsweepable(
      "The command sent requests in its first run and none in its second, so it probably caches its results. " +
        NO_CACHE,
    );
  }
  if (!records.some(({ reachedUpstream }) => reachedUpstream)) {
    const { service, host } = records[0];
    const [place, remedy] = service === null
      ? [config.target, "name it with --target"]
      : [config.services?.[service].target ?? host, `give the service ${service} a stand-in as its target`];
    throw new Unsweepable(`None of the command's requests reached ${place}. Start it, or ${remedy}.`);
  }
  const notes = [
    ...idleServices(config, new Set(records.map(({ service }) => service))).map(asSentence),
    ...aboutClients,
    ...laneRequests > 0 ? [`${plural(laneRequests, "request")} went through lanes, and were not swept. ${LANES}`] : [],
    ...recordsLeftOut > 0 ? [`The last ${plural(recordsLeftOut, "request")} of a run were too many to look at.`] : [],
    ...findings.slice(0, 5).map(({ kind, message }) => `Even with no fault, there is a finding. ${kind}: ${message}.`),
  ];
  return { runs, notes };
}

function whyFailed({ exitCode, timedOut, durationMs, output }: Observation, passedOnce: boolean): string {
  const how = timedOut ? `was still running after ${formatDuration(durationMs)}` : `exited with ${exitCode}`;
  const why = passedOnce
    ? `The command is flaky by itself: with no fault, it passed once and ${how} once.`
    : `The command fails with no fault: it ${how}.`;
  const lines = linesOf(output).slice(-20).map((line) => `  | ${line}`);
  return [why, "A sweep needs tests that pass.", ...lines].join("\n");
}
