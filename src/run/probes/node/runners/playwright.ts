// Playwright Test. Its own flags select tests, and its module of globals tells of each file and test.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import type { TestRef } from "../../protocol.ts";
import { hookBrowsers } from "../browser/launch.ts";
import { finishPages, hasWatches } from "../browser/pages.ts";
import { setPageTest } from "../browser/test.ts";
import { noteConnecting } from "../browser/unseen.ts";
import { emit, plan } from "../channel.ts";
import { OpenTest } from "./open_test.ts";
import { announced, before, hasMethods, onLoad, standAside } from "./patch.ts";
import { idInProject, isTrial, isWanted, SEPARATOR } from "./selection.ts";
import { launch, shortcutWith, without } from "./shortcut.ts";
import { describeError } from "./test_error.ts";

interface Suite {
  suites: Suite[];
  tests: { fn: () => unknown }[];
  _retries?: unknown;
}

interface TestInfo {
  titlePath: string[];
  project: { name: string };
  config: { updateSnapshots: string };
  retry: number;
  repeatEachIndex: number;
  status: string;
  expectedStatus: string;
  errors: unknown[];
  _requireFile: string;
  _configInternal?: { webServers?: { port?: number; url?: string }[] };
  _failWithError(error: unknown): void;
  _timeoutManager: { withRunnable(): unknown; _updateTimeout(): void; isTimeExhaustedFor(): boolean };
}

interface Globals {
  setCurrentTestInfo(info: TestInfo | null): void;
  setCurrentlyLoadingFileSuite(suite: Suite | undefined): void;
}

let current: { info: TestInfo; open: OpenTest; hasBegun: boolean; errors: unknown[] } | undefined;

export function hookPlaywright(): void {
  let fits = false;
  onLoad(/\/playwright\/lib\/program\.js$/, (program) => {
    if (process.argv[2] !== "test") return;
    // Some releases, such as 1.59, load it only once they have read their flags.
    const globals = join(program.filename, "../common/globals.js");
    if (!fits && existsSync(globals)) program.require(globals);
    if (!fits) return standAside("Playwright");
    emit({ type: "runner", name: "playwright", shortcut: shortcutWith([...launch!.execArgv, ...launch!.argv]) });
    process.once("exit", () => emit({ type: "runner-end" }));
    if (isTrial) process.argv.splice(3, Infinity, ...argumentsOfTrial(process.argv.slice(3)));
  });

  onLoad<{ chromium?: object }>(/\/playwright-core\/index\.js$/, ({ exports }) => noteConnecting(exports.chromium));
  onLoad<Globals>(/\/playwright\/lib\/(common\/)?globals\.js$/, (module) => {
    fits = hasMethods(module.exports, "setCurrentTestInfo", "setCurrentlyLoadingFileSuite");
    if (!fits) return;
    hookBrowsers();
    // Its exports are getters.
    const globals = module.exports = Object.defineProperty({ ...module.exports }, "__esModule", { value: true });
    let loading: Suite | undefined;
    before(globals, "setCurrentlyLoadingFileSuite", (_globals, suite) => {
      if (loading) prepare(loading);
      loading = suite;
    });
    before(globals, "setCurrentTestInfo", (_globals, info) => {
      // A test that is skipped is not always cleared before the next.
      end();
      if (info) start(info);
    });
  });
}

const escape = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Of a flag that is given twice, the last counts. Projects that others depend on still run whole, as fixtures. */
function argumentsOfTrial(own: string[]): string[] {
  const added = ["--reporter=list", `--output=${join(plan!.cache, `playwright-${process.pid}`)}`];
  if (plan!.liftLimits) added.push("--global-timeout=0", "--retries=0");
  if (plan!.tests) {
    const files = new Set(plan!.tests.map(({ file }) => `/[\\\\/]${escape(basename(file))}$/`));
    added.push(`--grep=/${plan!.tests.flatMap(patternsOf).join("|") || "$^"}/`, "--pass-with-no-tests", ...files);
  }
  const kept = plan!.tests ? without(own, /^--last-failed$/, /^--shard$/) : own;
  const end = kept.includes("--") ? kept.indexOf("--") : kept.length;
  return [...kept.slice(0, end), ...added, ...kept.slice(end)];
}

/** `--grep` sees the project, the file and the titles, with spaces between, and tags after any of them. */
function patternsOf({ id, file }: TestRef): string[] {
  const tags = "( @\\S+)*";
  const pattern = (project: string, titles: string[]) =>
    `^ ?${escape(project)} (\\S.*[\\\\/])?${[basename(file), ...titles].map(escape).join(`${tags}( >)? `)}${tags}$`;
  const [, ...titles] = id.split(SEPARATOR);
  const project = /^\[(.+)\]$/.exec(titles[0])?.[1];
  return [pattern("", titles), ...project ? [pattern(project, titles.slice(1))] : []];
}

function prepare(suite: Suite): void {
  if (plan!.liftLimits) suite._retries = undefined;
  suite.suites.forEach(prepare);
  for (const test of suite.tests) {
    test.fn = announced(test.fn, () => {
      if (current) current.hasBegun = true;
      current?.open.enter("body");
    });
  }
}

function start(info: TestInfo): void {
  const limits = info._timeoutManager;
  if (!hasMethods(info, "_failWithError") || !hasMethods(limits, "withRunnable", "_updateTimeout")) {
    return standAside("Playwright");
  }
  if (isTrial) info.config.updateSnapshots = "none";
  if (plan!.liftLimits) Object.assign(limits, { _updateTimeout() {}, isTimeExhaustedFor: () => false });
  // Playwright itself refuses a title that is repeated.
  const id = [idInProject(info._requireFile, info.project.name), ...info.titlePath.slice(1)].join(SEPARATOR);
  if (!isWanted(id) || info.retry > 0 || info.repeatEachIndex > 0) return;
  const test = current = { info, open: new OpenTest(id, info._requireFile), hasBegun: false, errors: [] as unknown[] };
  before(info, "_failWithError", (_info, error) => test.errors.push(error));
  setPageTest({ id, file: info._requireFile, fail: (message) => void test.errors.unshift(new Error(message)) });
  claimWebServers(info);
  // Each hook, each fixture and the test's function go through here.
  const run = announced(limits.withRunnable, () => test.hasBegun && test.open.enter("teardown"));
  const afterPages = (...args: []) => finishPages().then(() => run.apply(limits, args));
  // A getter, so that no frame of ours is on a test's stack.
  Object.defineProperty(limits, "withRunnable", {
    get: () => (test.hasBegun || test.errors.length > 0) && hasWatches() ? afterPages : run,
  });
}

/** Each run starts and stops these, so no two runs can share one, whatever language it is in. */
function claimWebServers({ _configInternal }: TestInfo): void {
  for (const { port, url = "" } of _configInternal?.webServers ?? []) {
    const own = port ?? (URL.canParse(url) ? Number(new URL(url).port) : 0);
    if (own) emit({ type: "port", port: own, listens: true });
  }
}

function end(): void {
  if (!current) return;
  const { info: { status, expectedStatus, errors: copies }, open, errors } = current;
  current = undefined;
  setPageTest(undefined);
  if (status === "skipped" || status === expectedStatus && status !== "passed") open.end("skipped");
  else if (status === expectedStatus) open.end("passed");
  else open.end("failed", describeError(errors[0] ?? copies[0] ?? `it ${status}, and was to have ${expectedStatus}`));
}
