import type { Origin } from "../../base/origin.ts";
import type { PageView, Shortcut, TestError, TestRef } from "./protocol.ts";

/** An error, and the project's lines through which it passed. */
export type PlacedError = TestError & Pick<Origin, "sites" | "testSite">;

/** A long timer that the project's code set, itself or through a library. Times are in ms since the epoch. */
export interface Timer {
  ms: number;
  /** Whether it is known to be a pause, and so no time limit. */
  isSleep?: boolean;
  setAt: number;
  clearedAt?: number;
}

export interface TestResult extends TestRef {
  /** `unfinished` if its process ended, or was ended, first. */
  result: "passed" | "failed" | "skipped" | "unfinished";
  parent?: string;
  error?: PlacedError;
  durationMs: number;
  shortcut?: Shortcut;
  /** The ports that were used while it ran, or by its process's fixtures, but not for a call that the proxy carried. */
  ports: { port: number; listens: boolean }[];
}

/** A call that did not come through the proxy, or a mock that keeps calls from being made. */
export interface Unswept {
  /** Such as `GET https://api.example.com/users`. It is not redacted. */
  what: string;
  why: string;
  /** The innermost line of the project's own code, or else of a test's. */
  site: string | null;
  test: string | null;
  /** Whether a mock gave an error in place of an answer. */
  isRefusal?: boolean;
}

export interface StrayWrite {
  /** Such as `https://api.example.com`. */
  origin: string;
  why: string;
  test: string | null;
}

/** One of a test's pages in a browser. */
export interface SeenPage {
  test: string;
  /** Those that nothing caught, each with the project's innermost line, and its time in ms since the epoch. */
  errors: { type: string; message: string; site?: string; at: number }[];
  /** Only if the run watched its pages. */
  view?: PageView;
}

/** What the probes saw in one run. */
export interface ProbeReport {
  /** The names of the test runners that ran. With none, the whole command is one test. */
  runners: string[];
  /** In the order that they started. `file` is absolute. */
  tests: TestResult[];
  /** Each once, and no fixture's. */
  unswept: Unswept[];
  /** The calls that went round the proxy to a server, and may have changed something there. Fixtures' are among them. */
  strayWrites: StrayWrite[];
  notes: string[];
  /** Errors that nothing caught, and that no test's own code left so. */
  uncaught: PlacedError[];
  /** When a test's own code first threw where nothing caught it, as in a callback. In ms since the epoch. */
  testThrewAt?: number;
  logs: string[];
  timers: Timer[];
  pages?: SeenPage[];
}

export const NO_REPORT: ProbeReport = {
  runners: [],
  tests: [],
  unswept: [],
  strayWrites: [],
  notes: [],
  uncaught: [],
  logs: [],
  timers: [],
};
