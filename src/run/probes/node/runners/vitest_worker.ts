// vitest's workers. No hook of a custom runner comes between a test's fixtures and its function, or lifts its own time limit.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { plan } from "../channel.ts";
import { declares, onEsModule } from "./es_module.ts";
import { hinted, OpenTest } from "./open_test.ts";
import { announced, around, before } from "./patch.ts";
import { createNamer, idInProject, isTrial, isWanted, repeatsOf } from "./selection.ts";
import { describeError } from "./test_error.ts";

interface Result {
  state: string;
  errors?: unknown[];
}

interface Task {
  name: string;
  mode: string;
  tasks?: Task[];
  filepath?: string;
  concurrent?: boolean;
  suite?: Task;
  fails?: boolean;
  retry?: unknown;
  repeats?: number;
  result?: Result;
}

interface Runner {
  config: { name?: string; hookTimeout: number; snapshotOptions: { updateSnapshot: string } };
  snapshotClient?: { finish?(file: string): Promise<object> };
  onBeforeTryTask(test: Task): unknown;
  onAfterTryTask(test: Task): unknown;
}

type Body = (...args: unknown[]) => unknown;

interface Internals {
  withTimeout(body: Body): Body;
  /** Its arguments differ between releases. A test's has the function, and later the test's context. */
  withFixtures(...args: unknown[]): Body;
  startTests(files: unknown, runner: Runner): Promise<unknown>;
  runSuite(suite: Task, runner: Runner): Promise<void>;
  runTest(test: Task, runner: Runner): Promise<void>;
  failTask(result: Result, error: unknown, options: unknown): void;
}

const NAMES = ["withTimeout", "withFixtures", "startTests", "runSuite", "runTest", "failTask"] as const;

const RUNNER_FILE = /\/(@vitest\/runner\/dist\/[^/]+|vitest\/dist\/chunks\/run\.[^/]+)\.js$/;

const wanted = new WeakMap<Task, { id: string; file: string; isMeantToRun: boolean; open?: OpenTest }>();
const running = new Set<Task>();
const followed = new WeakSet<Runner>();

/** A result's own errors are copies, which have lost their classes. */
const thrown = new WeakMap<Result, unknown>();

/** Whether the workers of the vitest in this folder can be followed. Up to vitest 4, their runner is a package of its own. */
export function fitsWorkers(folder: string): boolean {
  const isRunner = (file: string) => {
    const source = RUNNER_FILE.test(file.replaceAll("\\", "/")) ? readFileSync(file, "utf8") : "";
    return NAMES.every((name) => declares(source, name));
  };
  const holdsRunner = (find: () => string) => {
    try {
      const place = find();
      return readdirSync(place).some((name) => isRunner(join(place, name)));
    } catch {
      return false;
    }
  };
  return holdsRunner(() => join(folder, "dist/chunks")) ||
    holdsRunner(() => dirname(createRequire(join(folder, "package.json")).resolve("@vitest/runner")));
}

export function hookVitestWorker(): void {
  onEsModule<Internals>(RUNNER_FILE, [...NAMES], (own) => {
    before(own, "startTests", (_own, _files, runner) => follow(runner));
    around(own, "withFixtures", (_own, args, proceed) => proceed(...announceBody(args)));
    around(own, "runSuite", (_own, [suite, runner], run) => {
      if (suite.filepath) select(suite, idInProject(suite.filepath, runner.config.name), suite.filepath);
      return run(suite, runner).finally(() => endUnstarted(suite, suite.result));
    });
    around(own, "runTest", (_own, [test, runner], run) => {
      const entry = wanted.get(test);
      const runOnce = (): Promise<void> => {
        running.add(test);
        open(test);
        return run(test, runner).finally(() => end(test));
      };
      const runAgain = (): Promise<void> => (entry!.open = test.result = undefined, runOnce());
      return repeatsOf(entry?.id ?? "").reduce((before) => before.then(runAgain), runOnce());
    });
    before(own, "failTask", (_own, result, error) => {
      if (!thrown.has(result)) thrown.set(result, Array.isArray(error) ? error[0] : error);
      for (const test of running) if (test.result === result) open(test)?.enter("teardown");
    });
    if (plan!.liftLimits) own.withTimeout = (body) => body;
    return own;
  });
}

function follow(runner: Runner): void {
  if (plan!.liftLimits) runner.config.hookTimeout = 0;
  if (isTrial) runner.config.snapshotOptions.updateSnapshot = "none";
  if (followed.has(runner)) return;
  followed.add(runner);
  runner.onBeforeTryTask ??= () => {};
  runner.onAfterTryTask ??= () => {};
  before(runner, "onBeforeTryTask", (_runner, test) => open(test)?.enter("setup"));
  before(runner, "onAfterTryTask", (_runner, test) => open(test)?.enter("teardown"));
  const client = runner.snapshotClient as Required<NonNullable<Runner["snapshotClient"]>> | undefined;
  if (!isTrial || !client?.finish) return;
  // Where none may be written, an obsolete snapshot fails its file.
  around(client, "finish", async (_client, args, finish) => ({
    ...await finish(...args),
    unchecked: 0,
    uncheckedKeys: [],
  }));
}

function select(suite: Task, suiteId: string, file: string, nameOf = createNamer()): void {
  for (const task of suite.tasks!) {
    const id = nameOf(suiteId, task.name);
    if (isWanted(id)) wanted.set(task, { id, file, isMeantToRun: task.mode === "run" });
    else task.mode = "skip";
    if (task.tasks) select(task, id, file, nameOf);
    else if (plan!.liftLimits) Object.assign(task, { retry: 0, repeats: 0 });
  }
}

function announceBody(args: unknown[]): unknown[] {
  const last = args.at(-1) as { task?: Task; context?: { task?: Task } } | undefined;
  const test = (last?.context ?? last)?.task;
  if (!test) return args;
  const at = args.findIndex((arg) => typeof arg === "function");
  const body = args[at] as Body;
  const enter = () => open(test)?.enter("body");
  // Its id is known only once the whole file has been collected.
  return args.map((arg, i) =>
    i === at ? announced(test.concurrent ? hinted(() => wanted.get(test)!.id, body) : body, enter) : arg
  );
}

function open(test: Task): OpenTest | undefined {
  const entry = wanted.get(test);
  return entry && (entry.open ??= new OpenTest(entry.id, entry.file));
}

const errorOf = (result: Result) => describeError(thrown.has(result) ? thrown.get(result) : result.errors?.[0]);

function end(test: Task): void {
  running.delete(test);
  if (test.result?.state === "fail") open(test)?.end("failed", errorOf(test.result));
  else open(test)?.end(test.result?.state === "pass" && !test.fails ? "passed" : "skipped");
}

/** Those that were skipped with their suite, or that a `beforeAll` hook kept from running. */
function endUnstarted(task: Task, result: Result | undefined): void {
  const entry = wanted.get(task);
  if (task.tasks) task.tasks.forEach((inner) => endUnstarted(inner, result));
  else if (entry?.isMeantToRun && result?.errors?.length) open(task)!.end("failed", errorOf(result));
  else open(task)?.end("skipped");
}
