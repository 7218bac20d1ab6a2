import process from "node:process";
import { DEFAULT_LANE } from "../../base/default_lane.ts";
import { chosenTimeoutOf } from "../../base/origin.ts";
import { redactText, secretsIn } from "../../base/redact/output.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { isPreflight } from "../../net/http/cors.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import type { Link } from "../../net/listeners/link.ts";
import { readConfig } from "../../rules/config/read.ts";
import { clientNotes } from "../../run/advice.ts";
import type { LaneRecord } from "../../run/lane_reports.ts";
import type { ProbeEvent } from "../../run/probes/protocol.ts";
import type { TestResult } from "../../run/probes/report.ts";
import { runOnce, type RunOptions, type RunReport, type Unattended } from "../../run/run_once.ts";
import type { Observation } from "../observation.ts";
import { pathSecretsIn } from "../secrets.ts";
import { TEXT_BYTES, textsOf } from "../texts.ts";
import type { RemoteCalls } from "./remote_calls.ts";
import type { RunRequest, TestRunner } from "./runner.ts";
import { Supervisor, type TimeUp } from "./supervisor.ts";
import { TCP } from "../../base/shared/tcp_url.ts";
import { noteConnections } from "../exchanges.ts";

export interface CommandSettings extends Pick<RunOptions, "workspace">, Pick<Unattended, "start"> {
  command: readonly string[];
  /** Gives a new proxy's settings for each run. */
  proxy(): Pick<RunOptions, "instance" | "server">;
  /** Without this, hosts beyond this machine are called in every run. */
  remote?: RemoteCalls;
  /** Ends the runs under way, which then reject with its reason. */
  signal: AbortSignal;
  /** The time limit that the user gave, if any. */
  timeoutMs?: number;
  say(text: string): void;
}

/** Runs the user's command, with probes in its processes. */
export class CommandRunner implements TestRunner {
  readonly #settings: CommandSettings;
  readonly #ambiguousCalls = new Set<string>();

  constructor(settings: CommandSettings) {
    this.#settings = settings;
  }

  async run(request: RunRequest): Promise<Observation> {
    const { command, proxy, signal, workspace, start, remote } = this.#settings;
    const { config, tests, shortcut, repeat, redirects, isClean, watching } = request;
    signal.throwIfAborted();
    const supervisor = new Supervisor(request, this.#settings);
    let textBytes = 0;
    const recorded = (link: Link, record: TrafficRecord): void => {
      if (textBytes < TEXT_BYTES.run) record.texts = textsOf(record);
      textBytes += (record.texts?.request?.length ?? 0) + (record.texts?.response?.length ?? 0);
      supervisor.recorded(link, record);
    };
    const onEvent = (event: ProbeEvent): void => supervisor.event(event);
    const [{ instance, server }, guard] = [proxy(), remote?.forRun()];
    const report = await runOnce(readConfig(`${config}\ncapture: { bodyBytes: ${TEXT_BYTES.body} }`), command, {
      instance: { ...instance, ...guard },
      server,
      workspace,
      keepRecords: true,
      probes: {
        tests,
        shortcut,
        repeat,
        redirects,
        liftLimits: !isClean,
        needsLines: true,
        watching,
        ambiguousCalls: this.#ambiguousCalls,
        onEvent,
      },
      unattended: { onOutput: (chunk) => supervisor.printed(chunk), signal: supervisor.signal, start },
      onStart: () => supervisor.start(),
      onListening: ({ observers }) =>
        observers.push({
          onFault: ({ link, request }) => supervisor.faulted(link, chosenTimeoutOf(request.origin)),
          onEnd: ({ lane, link }, record) => isSwept({ lane, record }) && recorded(link, record),
        }),
    }).finally(() => supervisor.stop());
    signal.throwIfAborted();
    const gaps = guard ? remote!.afterRun(guard, report.gaps, isClean) : report.gaps;
    const run = {
      ...observationOf(report, supervisor.output.text()),
      gaps,
      isReplayed: guard && remote!.wasReplayed(guard),
    };
    return supervisor.timeUp ? asItStood(run, supervisor.timeUp) : run;
  }
}

function observationOf(report: RunReport, output: string): Observation {
  const {
    exitCode,
    timedOut,
    startedAt,
    durationMs,
    recordsLeftOut,
    probes: { logs, ...probes },
    lanes: [main, ...lanes],
  } = report;
  const all = report.records.map(({ record }) => record);
  const secrets = [...secretsIn(all, process.env), ...pathSecretsIn(all)];
  for (const error of [...probes.tests.flatMap(({ error }) => error ?? []), ...probes.uncaught]) {
    for (const thrown of [error, ...error.causes]) thrown.message = redactText(thrown.message, secrets);
  }
  for (const { errors, view } of probes.pages ?? []) {
    for (const error of errors) error.message = redactText(error.message, secrets);
    for (const one of view?.texts ?? []) one.text = redactText(one.text, secrets);
  }
  const records = report.records.filter(isSwept).map(({ record }) => withoutBodies(record))
    .sort((a, b) => a.start - b.start);
  noteConnections(records);
  const unprinted = logs.filter((text) => !output.includes(text.trim()));
  const logged = unprinted.length > 0 ? `[what it logged]\n${unprinted.join("\n")}\n[what it printed]\n` : "";
  return {
    ...{ exitCode, timedOut, startedAt, durationMs, recordsLeftOut },
    ...probes,
    notes: [...probes.notes, ...clientNotes(report)],
    output: redactText(logged + output, secrets),
    records,
    findings: main.findings,
    laneRequests: lanes.reduce((sum, { requests }) => sum + requests, 0),
    changedRules: main.stats.version > 1,
  };
}

/**
 * A teardown that does not end is a fixture's doing, as when it waits for the request that a fault took. And a test that
 * has thrown in its own callback never gets to call `done`.
 */
function asItStood(run: Observation, { atMs, open, stalled }: TimeUp): Observation {
  const hasFailed = run.testThrewAt !== undefined && run.testThrewAt < run.startedAt + atMs;
  const tests = run.tests.map((test): TestResult => {
    if (open.get(test.id) === false) return { ...test, result: hasFailed ? "failed" : "unfinished", error: undefined };
    return open.has(test.id) && test.result === "unfinished" ? { ...test, result: "failed" } : test;
  });
  const records = run.records.filter(({ start }) => start < run.startedAt + atMs);
  return { ...run, timedOut: true, durationMs: atMs, stalled, tests, records, uncaught: [] };
}

function isSwept({ lane, record: { method, url, requestHeaders, origin, protocol } }: LaneRecord): boolean {
  if (protocol === TCP) return true;
  return lane === DEFAULT_LANE && url[0] === "/" && origin?.page !== "asset" &&
    !isPreflight({ method, headers: new HeaderList(requestHeaders) });
}

/** A flow would keep its proxy's whole store of bodies alive. */
function withoutBodies(record: TrafficRecord): TrafficRecord {
  return { ...record, requestFlow: undefined, responseFlow: undefined, socket: undefined };
}
