// AVA's main process chooses the files, and runs each in a worker, where its tests may run side by side.
import { realpathSync } from "node:fs";
import process from "node:process";
import type { TestError } from "../../protocol.ts";
import { emit, plan } from "../channel.ts";
import { currentTest, runInTest } from "../current_test.ts";
import { onEsModule } from "./es_module.ts";
import { OpenTest } from "./open_test.ts";
import { around, before, hasMethods, standAside } from "./patch.ts";
import { idOfFile, isSelecting, isWanted, repeatsOf, SEPARATOR } from "./selection.ts";
import { launch, shortcutWith, without } from "./shortcut.ts";
import { describeError } from "./test_error.ts";

interface Api {
  options: { timeout?: string };
  run(what?: { files?: string[] }): Promise<unknown>;
}

interface Task {
  title: string;
}

/** A test or a hook. */
interface Runnable {
  metadata: { type: string };
  timeout(): void;
}

/** Whatever goes wrong in a test comes as one of these. Its fields are those of release 5, and of later ones. */
interface Failure extends Error {
  savedError?: Error;
  values?: Detail[];
  assertionStack?: string;
  formattedDetails?: Detail[];
}

interface Detail {
  label: string;
  formatted: string;
}

interface Runner {
  file: string;
  tasks: { serial: Task[]; concurrent: Task[] };
  start(): Promise<void>;
  runTest(task: Task, context: unknown): Promise<boolean>;
  runSingle(runnable: Runnable): Promise<{ passed: boolean; error?: Failure }>;
}

/** Tells a worker that the main process is followed. */
const WORKER_VARIABLE = "CHAOS_PROBE_AVA";

const WAS_THROWN = /^(Rejected promise returned by test|Error thrown in test|Assertion failed)$/;

export function hookAva(): void {
  const program = launch!.argv[0]?.replaceAll("\\", "/") ?? "";
  if (process.env[WORKER_VARIABLE]) {
    delete process.env[WORKER_VARIABLE];
    onEsModule<{ Runner: { prototype: Runner } }>(
      /\/ava\/lib\/runner\.js$/,
      ["Runner"],
      ({ Runner }) =>
        hasMethods(Runner.prototype, "start", "runTest", "runSingle") ? follow(Runner.prototype) : standAside("AVA"),
    );
  } else if (/\/(\.bin\/ava|ava\/entrypoints\/cli\.m?js)$/.test(program)) {
    onEsModule<{ Api: { prototype: Api } }>(
      /\/ava\/lib\/api\.js$/,
      ["Api"],
      ({ Api }) => hasMethods(Api.prototype, "run") ? lead(Api.prototype) : standAside("AVA"),
    );
  }
}

function lead(prototype: Api): void {
  const shortcut = shortcutWith([...launch!.execArgv, ...without(launch!.argv, /^(-w|--watch)$/)]);
  around(prototype, "run", (api, [what], run) => {
    emit({ type: "runner", name: "ava", shortcut });
    process.env[WORKER_VARIABLE] = "1";
    if (plan!.liftLimits) api.options.timeout = undefined;
    const files = [...new Set(plan!.tests?.map(({ file }) => realpathSync(file)))];
    return run(isSelecting ? { ...what, files } : what).finally(() => emit({ type: "runner-end" }));
  });
}

function follow(prototype: Runner): void {
  const open = new Map<string, { test: OpenTest; error?: TestError }>();
  const idOf = ({ file }: Runner, { title }: Task): string => idOfFile(file) + SEPARATOR + title;

  before(prototype, "start", (runner) => {
    const { tasks } = runner;
    for (const kind of ["serial", "concurrent"] as const) {
      tasks[kind] = tasks[kind].filter((task) => isWanted(idOf(runner, task)));
    }
    if (!plan!.repeat) return;
    tasks.serial = [...tasks.serial, ...tasks.concurrent.splice(0)]
      .flatMap((task) => [task, ...repeatsOf(idOf(runner, task)).map(() => task)]);
  });

  around(prototype, "runTest", async (runner, args, runTest) => {
    const id = idOf(runner, args[0]);
    const running = open.set(id, { test: new OpenTest(id, runner.file) }).get(id)!;
    const passed = await runInTest(id, () => runTest(...args));
    running.test.end(passed ? "passed" : "failed", running.error);
    return passed;
  });

  around(prototype, "runSingle", async (_runner, [runnable], runSingle) => {
    const running = open.get(currentTest() ?? "");
    const isBody = runnable.metadata.type === "test";
    if (plan!.liftLimits) runnable.timeout = () => {};
    if (isBody) running?.test.enter("body");
    const result = await runSingle(runnable);
    if (isBody) running?.test.enter("teardown");
    if (running && result.error) running.error ??= described(result.error);
    return result;
  });
}

function described(failure: Failure): TestError {
  const { message, savedError, cause = savedError, assertionStack = savedError?.stack } = failure;
  if (WAS_THROWN.test(message) && cause) return describeError(cause);
  const details = (failure.formattedDetails ?? failure.values ?? []).flatMap((
    { label, formatted },
  ) => [label, formatted]);
  const whole = { name: failure.name, message: [message, ...details].filter(Boolean).join("\n"), cause: failure.cause };
  const error = describeError({ ...whole, stack: assertionStack ?? failure.stack });
  return { ...error, ...sidesIn(error.message) };
}

/** AVA keeps only a diff of the two values. */
function sidesIn(message: string): Pick<TestError, "actual" | "expected"> {
  const lines = /^Difference.*\n([^]*)/m.exec(message)?.[1].split("\n");
  const side = (mark: string): string => lines!.flatMap((line) => line[0] === mark ? [] : line.slice(2)).join("\n");
  return lines ? { actual: side("+"), expected: side("-") } : {};
}
