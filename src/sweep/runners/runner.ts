import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { ProbeEvent, TestRef, Watching } from "../../run/probes/protocol.ts";
import type { TestResult } from "../../run/probes/report.ts";
import type { Observation } from "../observation.ts";

/** Which tests to run, and how to start them. With neither, it is the user's whole command. */
export interface Selection {
  tests?: TestRef[];
  shortcut?: TestResult["shortcut"];
  /** How many times the last of the tests runs, in one process. */
  repeat?: number;
}

/** Hears of a run as it goes. Times are in ms since the command started. */
export interface RunWatcher {
  /** `limitMs` is how long the request's client will wait, as its origin has it. */
  onFault?(elapsedMs: number, limitMs?: number | null): void;
  /** When a request ends. */
  onRecord?(record: TrafficRecord, elapsedMs: number): void;
  onEvent?(event: ProbeEvent, elapsedMs: number): void;
  /** Any sign of life: output, a request, or a probe's event. */
  onActivity?(): void;
}

/** When a run is ended. What it hears may move that either way. */
export interface Deadline extends RunWatcher {
  readonly atMs: number;
}

export interface RunRequest extends Selection {
  config: string;
  deadline: Deadline;
  watcher?: RunWatcher;
  /** For a run with no fault: it is given up if it does nothing for long. A trial's runner has its own limits lifted. */
  isClean: boolean;
  /** With `false`, calls to hosts that the config does not name go straight there. */
  redirects?: boolean;
  /** With this, a browser's pages are looked at. */
  watching?: Watching;
}

/** Runs tests under a config, each time on a new proxy. It rejects if the sweep is stopped. */
export interface TestRunner {
  run(request: RunRequest): Promise<Observation>;
}
