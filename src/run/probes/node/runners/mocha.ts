import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { TestError } from "../../protocol.ts";
import { emit, plan } from "../channel.ts";
import { OpenTest } from "./open_test.ts";
import { around, before, hasMethods, onLoad, standAside } from "./patch.ts";
import { createNamer, idOfFile, isFileWanted, isSelecting, isWanted, repeatsOf } from "./selection.ts";
import { launch, shortcutWith, without } from "./shortcut.ts";
import { describeError } from "./test_error.ts";

interface Runnable {
  type: "test" | "hook";
  title: string;
  file?: string;
  parent: Suite;
  state?: "passed" | "failed" | "pending";
  isPending(): boolean;
  clone(): Runnable;
  retriedTest(): Runnable | undefined;
  timeout(ms?: number): unknown;
  retries(count?: number): unknown;
}

interface Suite {
  title: string;
  file?: string;
  parent?: Suite;
  tests: Runnable[];
  suites: Suite[];
  getHooks(kind: string): Runnable[];
  total(): number;
  on(event: "pre-require" | "post-require", listener: (context: unknown, file: string) => void): void;
}

interface Runner {
  suite: Suite;
  total: number;
  run(): unknown;
  grepTotal(suite: Suite): number;
  prependListener(event: string, listener: (runnable: Runnable) => void): void;
  fail(runnable: Runnable, error: unknown, isForced?: boolean): void;
}

interface Mocha {
  suite: Suite;
  files: string[];
  options: { isWorker?: boolean; parallel?: boolean; failZero?: boolean; file?: string[] };
  loadFiles(): void;
  loadFilesAsync(): Promise<void>;
  run(done?: (failures: number) => void): Runner;
}

interface Exports {
  prototype: Mocha;
  Runner: { prototype: Runner };
  Runnable: { prototype: Runnable };
  Context: { prototype: { runnable(runnable?: Runnable): unknown } };
}

const HOOKS = ["beforeAll", "beforeEach", "afterEach", "afterAll"];

const prepared = new WeakSet<object>();

/** Called as a test's or a hook's function is about to run. */
let onRunnable: ((runnable: Runnable) => void) | undefined;

export function hookMocha(): void {
  onLoad<Exports>(/\/mocha\/lib\/mocha\.c?js$/, ({ exports: Mocha }) => {
    const fits = hasMethods(Mocha.prototype, "run", "loadFiles", "loadFilesAsync") &&
      hasMethods(Mocha.Runner?.prototype, "run", "fail", "grepTotal") &&
      hasMethods(Mocha.Context?.prototype, "runnable");
    if (!fits) return standAside("mocha");
    before(Mocha.prototype, "loadFiles", prepare);
    before(Mocha.prototype, "loadFilesAsync", prepare);
    before(Mocha.prototype, "run", prepare);
    around(Mocha.prototype, "run", (mocha, [done], run) =>
      run((failures) => {
        if (!mocha.options.isWorker) emit({ type: "runner-end" });
        prepared.delete(mocha);
        done?.(failures);
      }));
    // Watch mode loads this file again, and not all of those that it imports.
    if (prepared.has(Mocha.Runner)) return;
    prepared.add(Mocha.Runner);
    before(Mocha.Runner.prototype, "run", follow);
    before(Mocha.Context.prototype, "runnable", (_context, runnable) => runnable && onRunnable?.(runnable));
    if (!plan!.liftLimits) return;
    for (const limit of ["timeout", "retries"] as const) {
      around(Mocha.Runnable.prototype, limit, (_runnable, args, set) => args.length > 0 ? set(...args) : 0);
    }
  });
}

function prepare(mocha: Mocha): void {
  if (prepared.has(mocha)) return;
  prepared.add(mocha);
  const { options } = mocha;
  if (!options.isWorker) {
    const shortcut = shortcutWith([...launch!.execArgv, ...without(launch!.argv, /^(-w|--watch)$/)]);
    emit({ type: "runner", name: "mocha", shortcut });
  }
  if (!isSelecting) return markTestFiles(mocha.suite);
  const setUp = options.file?.map((file) => resolve(file)) ?? [];
  const isNeeded = (file: string) => !options.parallel && (setUp.includes(file) || !existsSync(markOf(file)));
  mocha.files = mocha.files.filter((file) => isFileWanted(resolve(file)) || isNeeded(resolve(file)));
  options.failZero = false;
}

const markOf = (file: string) =>
  join(plan!.cache, `mocha-${require("node:crypto").createHash("sha256").update(file).digest("hex")}`);

/** A file with root hooks, or with no tests, sets things up for the others. Only the rest can be left unloaded. */
function markTestFiles(root: Suite): void {
  const count = () => [root.total(), HOOKS.flatMap((kind) => root.getHooks(kind)).length];
  let [tests, hooks] = [0, 0];
  root.on("pre-require", () => [tests, hooks] = count());
  root.on("post-require", (_context, file) => {
    const [testsNow, hooksNow] = count();
    try {
      if (testsNow > tests && hooksNow === hooks) writeFileSync(markOf(file), "");
    } catch {
      // Then it is loaded in every run.
    }
  });
}

function follow(runner: Runner): void {
  const root = runner.suite;
  const nameOf = createNamer();
  const ids = new WeakMap<Runnable | Suite, string>();
  const fileOf = (item: Runnable | Suite) => resolve(item.file ?? launch!.argv[0] ?? "");
  const idOf = (item: Runnable | Suite): string => {
    if (!ids.has(item)) {
      ids.set(item, nameOf(item.parent!.parent ? idOf(item.parent!) : idOfFile(fileOf(item)), item.title));
    }
    return ids.get(item)!;
  };
  const select = (suite: Suite) => {
    suite.tests = suite.tests.filter((test) => isWanted(idOf(test))).flatMap((test) => {
      const copies = repeatsOf(idOf(test)).map(() => test.clone());
      for (const copy of copies) ids.set(copy, idOf(test));
      return [test, ...copies];
    });
    suite.suites = suite.suites.filter((inner) => isWanted(idOf(inner)));
    suite.suites.forEach(select);
  };

  // mocha ends a test before its `afterEach` hooks, so here it lasts until something else begins.
  let current: { test: Runnable; first: Runnable; open: OpenTest; errors: TestError[] } | undefined;
  const close = () => {
    if (!current) return;
    const { test, open, errors } = current;
    if (errors.length > 0) open.end("failed", errors[0]);
    else open.end(test.state === "passed" ? "passed" : "skipped");
    current = undefined;
  };
  const begin = (test: Runnable) => {
    const first = ids.has(test) ? test : test.retriedTest() ?? test;
    if (current?.first !== first) close();
    current ??= { test, first, open: new OpenTest(idOf(first), fileOf(test)), errors: [] };
    current.test = test;
    return current;
  };
  const failAll = (suite: Suite, error: TestError) => {
    for (const test of suite.tests) begin(test).errors.push(error);
    for (const inner of suite.suites) failAll(inner, error);
  };
  const isHook = (hook: Runnable, kind: string) => hook.type === "hook" && hook.parent.getHooks(kind).includes(hook);

  onRunnable = (runnable) => {
    if (runnable.type === "test") current?.open.enter("body");
    else if (isHook(runnable, "afterAll")) close();
  };
  runner.prependListener("start", () => {
    select(root);
    if (isSelecting) runner.total = runner.grepTotal(root);
  });
  runner.prependListener("test", (test) => begin(test).open.enter("setup"));
  runner.prependListener("pending", begin);
  // By the time of the event, mocha has cut the stack down, and made its paths relative.
  before(runner, "fail", (_runner, runnable, error, isForced) => {
    if (runnable.isPending() && !isForced) return;
    if (isHook(runnable, "beforeAll")) failAll(runnable.parent, describeError(error));
    else current?.errors.push(describeError(error));
  });
  for (const event of ["retry", "test end"]) runner.prependListener(event, () => current?.open.enter("teardown"));
  for (const event of ["suite", "suite end", "end"]) runner.prependListener(event, close);
}
