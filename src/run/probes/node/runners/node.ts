// node:test tells its reporters of a test only later, and in another process. So this follows its internal `Test` class.
import { AsyncResource, executionAsyncResource } from "node:async_hooks";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import type { Shortcut } from "../../protocol.ts";
import { emit, plan } from "../channel.ts";
import { hinted, OpenTest } from "./open_test.ts";
import { around, before, hasMethods, standAside } from "./patch.ts";
import { createNamer, idOfFile, isFileWanted, isTrial, isWanted, repeatsOf } from "./selection.ts";
import { launch, shortcutWith, without } from "./shortcut.ts";
import { describeError } from "./test_error.ts";

type Body = (...args: unknown[]) => unknown;

interface Test {
  parent: Test | null;
  root: Test;
  fn: Body;
  concurrency: number;
  timeout: number | null;
  passed: boolean;
  skipped: boolean;
  isTodo?: boolean;
  expectFailure?: unknown;
  error: { code?: string; failureType?: string; cause?: unknown } | null;
  entryFile?: string;
  config?: { updateSnapshots?: boolean; isolation?: string };
  harness: { coverage(): unknown };
  createSubtest(kind: { name: string }, name: unknown, options: unknown, fn: unknown, overrides?: object): Test;
  createHook(name: string, fn: Body, options?: object): unknown;
  getRunArgs(): unknown;
  start(): Promise<void>;
  addReadySubtest(subtest: Test): void;
  /** Only of a file, for each event from its process. */
  addToReport(event: { type: string }): void;
  pass(): void;
  fail(error: unknown): void;
  postRun(error?: unknown): void;
}

interface Declared {
  id: string;
  file: string;
  /** The nearest test around it, suites aside. */
  parent?: string;
  isSuite: boolean;
  open?: OpenTest;
}

const METHODS = ["createSubtest", "createHook", "getRunArgs", "addReadySubtest", "pass", "fail", "postRun"];

/** A field that the constructor of `Test` sets, and that of no other `AsyncResource`. */
const TELLTALE = "runOnlySubtests";

const UNWANTED_SWITCHES = /^--(watch|experimental-test-coverage|test-update-snapshots)$/;
const UNWANTED_OPTIONS = /^--(test-reporter(-destination)?|test-shard|test-rerun-failures|watch-path)$/;

const declared = new WeakMap<Test, Declared>();
const roots = new WeakSet<Test>();
const nameOf = createNamer();

/** A suite declares its tests while it is still being constructed. */
const underConstruction: Declared[] = [];

export function hookNodeTest(): void {
  // With `--test-isolation=none`, preloads run inside the root test.
  const current = executionAsyncResource();
  if (TELLTALE in current) return follow(Object.getPrototypeOf(current));
  Object.defineProperty(AsyncResource.prototype, TELLTALE, {
    configurable: true,
    set(value: unknown) {
      Reflect.deleteProperty(AsyncResource.prototype, TELLTALE);
      this[TELLTALE] = value;
      follow(Object.getPrototypeOf(this));
    },
  });
}

/** Each hook returns before the test's code runs, so that the stacks in the runner's reports stay as they are. */
function follow(prototype: Test): void {
  if (!hasMethods(prototype, ...METHODS)) return standAside("node:test");
  around(prototype, "createSubtest", declare);
  before(prototype, "getRunArgs", start);
  before(prototype, "pass", (test) => declared.get(test)?.open?.enter("teardown"));
  before(prototype, "fail", (test) => declared.get(test)?.open?.enter("teardown"));
  before(prototype, "addReadySubtest", (_parent, test) => end(test));
  if (!plan!.liftLimits) return;
  around(
    prototype,
    "createHook",
    (_test, [name, fn, options], proceed) => proceed(name, fn, { ...options, timeout: Infinity }),
  );
}

function declare(parent: Test, args: Parameters<Test["createSubtest"]>, create: Test["createSubtest"]): Test {
  const [kind, name, options, fn, overrides] = args;
  const isFile = kind.name === "FileTest";
  if (!roots.has(parent.root)) begin(parent.root, isFile);
  let test: Test;
  if (isFile) {
    const isSkipped = name !== "" && !isFileWanted(resolve(String(name)));
    test = create(kind, name, options, fn, isSkipped ? { ...overrides, skip: true } : overrides);
    if (!isSkipped) noteIfEmpty(test, String(name));
  } else {
    const outer = parent === parent.root ? undefined : declared.get(parent) ?? underConstruction.at(-1);
    const file = outer?.file ?? entryOf(parent.root);
    const id = nameOf(outer?.id ?? idOfFile(file), titleOf([name, options, fn]));
    const entry = { id, file, parent: outer?.isSuite ? outer.parent : outer?.id, isSuite: kind.name === "Suite" };
    underConstruction.push(entry);
    try {
      test = create(kind, name, options, fn, isWanted(id) ? overrides : { ...overrides, skip: true });
    } finally {
      underConstruction.pop();
    }
    if (isWanted(id)) declared.set(test, entry);
    if (outer?.isSuite ?? true) repeat(test, entry, () => create(...args));
  }
  if (plan!.liftLimits) test.timeout = null;
  return test;
}

/** A suite starts its own tests. Any other is started by the call that declares it, which knows of no copies. */
function repeat(test: Test, entry: Declared, copy: () => Test): void {
  const copies = repeatsOf(entry.id).map(copy);
  for (const again of copies) declared.set(Object.assign(again, plan!.liftLimits && { timeout: null }), { ...entry });
  if (copies.length === 0 || test.parent !== test.root) return;
  around(test, "start", (_test, _args, start) => Promise.all([start(), ...copies.map((one) => one.start())]).then());
}

/** To `node --test`, a plain script is a test too. */
function noteIfEmpty(file: Test, name: string): void {
  if (isTrial || !hasMethods(file, "addToReport")) return;
  let hasTests = false;
  before(file, "addToReport", (_file, { type }) => hasTests ||= type === "test:start");
  const message = `${idOfFile(resolve(name))} declares no test with node:test, so its calls count as a fixture's.`;
  before(file, "pass", () => hasTests || emit({ type: "note", message }));
}

/** Any of a test's name, options and function may be left out. */
function titleOf(args: unknown[]): string {
  const options = args.find((arg) => typeof arg === "object") as { name?: unknown } | undefined;
  const names = [options?.name, args[0], args.find((arg) => typeof arg === "function")?.name];
  return names.find((name): name is string => typeof name === "string" && name !== "") ?? "<anonymous>";
}

/** The file that must be run to get a test, which may be declared in one that it imports. */
function entryOf(root: Test): string {
  const entry = resolve(launch!.cwd, root.entryFile ?? launch!.argv[0] ?? "[eval]");
  try {
    return createRequire(entry).resolve(entry);
  } catch {
    return entry;
  }
}

function begin(root: Test, startsFiles: boolean): void {
  roots.add(root);
  const shortcut = shortcutOf(startsFiles);
  emit({ type: "runner", name: "node:test", shortcut });
  let isOver = false;
  // In watch mode the root gets more files after a pass.
  before(root, "addReadySubtest", () => isOver = false);
  before(root, "postRun", () => {
    if (!isOver) queueMicrotask(() => emit({ type: "runner-end" }));
    isOver = true;
  });
  if (!isTrial) return;
  if (root.config) root.config.updateSnapshots = false;
  // Collecting it also removes its temporary files.
  around(root.harness, "coverage", (_harness, _args, collect) => void collect());
}

function shortcutOf(startsFiles: boolean): Shortcut | undefined {
  const { execArgv, argv, env } = launch!;
  const args = [...without(execArgv, UNWANTED_SWITCHES, UNWANTED_OPTIONS), ...argv];
  if (startsFiles || !env.NODE_TEST_CONTEXT) return shortcutWith(args);
  // The global set-up runs in the process above, whose shortcut then serves.
  if (execArgv.some((arg) => /^--test-global-setup(=.|$)/.test(arg))) return;
  // This value gives TAP, where the usual one gives a binary stream for the process above.
  return shortcutWith(args, { NODE_TEST_CONTEXT: "child" });
}

function start(test: Test): void {
  const entry = declared.get(test);
  if (!entry || entry.isSuite || entry.open) return;
  const open = entry.open = new OpenTest(entry.id, entry.file, entry.parent);
  if (hasNeighbours(test)) test.fn = hinted(() => entry.id, test.fn);
  Object.defineProperty(test, "runInAsyncScope", {
    configurable: true,
    // It is read once, to call the test's function.
    get() {
      open.enter("body");
      return Object.getPrototypeOf(test).runInAsyncScope;
    },
  });
}

function hasNeighbours({ parent }: Test): boolean {
  return parent !== null && (parent.concurrency > 1 || hasNeighbours(parent));
}

function end(test: Test): void {
  const entry = declared.get(test);
  if (!entry || entry.isSuite) return;
  entry.open ??= new OpenTest(entry.id, entry.file, entry.parent);
  const isExcused = test.isTodo && !test.passed || test.passed && (test.skipped || test.expectFailure);
  // A test that `--test-name-pattern` or `only` leaves out passes without having started.
  const hasRun = Object.hasOwn(test, "runInAsyncScope");
  if (isExcused || test.passed && !hasRun) entry.open.end("skipped");
  else if (test.passed) entry.open.end("passed");
  else entry.open.end("failed", describeError(errorOf(test)));
}

/** What was thrown, without the runner's own wrapping. */
function errorOf({ error, parent }: Test): unknown {
  if (error?.failureType === "cancelledByParent" && parent?.error?.failureType === "hookFailed") return errorOf(parent);
  // Where the runner has only words of its own, such as for a time limit, they are the cause too.
  const isWrapped = error?.code === "ERR_TEST_FAILURE" &&
    (typeof error.cause !== "string" || error.failureType === "testCodeFailure");
  return isWrapped ? error.cause : error;
}
