// Follows jest's tests through `handleTestEvent`, which is added to whatever environment the project has.
import { plan } from "../channel.ts";
import { enterScope } from "../mocks/scope.ts";
import { hinted, OpenTest } from "./open_test.ts";
import { announced, onLoad, standAside } from "./patch.ts";
import { createNamer, idInProject, isTrial, isWanted, NO_LIMIT_MS, repeatsOf } from "./selection.ts";
import { describeError } from "./test_error.ts";

export interface ProjectConfig {
  displayName?: { name: string };
}

interface Test {
  name: string;
  mode?: string;
  fn?: () => unknown;
  concurrent?: boolean;
  failing?: boolean;
  timeout?: number;
  /** Each is an error, or a pair of one and of the place where its test was declared. */
  errors: unknown[];
}

interface Block {
  name: string;
  mode?: string;
  children: (Block | Test)[];
}

interface Expect {
  getState(): { snapshotState: object };
}

type Handler = (
  event: { name: string; test?: Test; hook?: { timeout?: number }; runtimeGlobals?: { expect: Expect } },
  state: { rootDescribeBlock: Block; describeRetryOptions?: WeakMap<Block, unknown> },
) => unknown;

interface Environment {
  global: Record<symbol, unknown>;
  handleTestEvent?: Handler;
}

type Adapter = (global: unknown, config: ProjectConfig, env: Environment, runtime: unknown, file: string) => unknown;

/** Even where none may be updated, jest writes a file with an obsolete snapshot again. */
const UNSAVED = { save: () => ({ deleted: false, saved: false }) };

export const CIRCUS = /[\\/]jest-circus[\\/](build[\\/])?runner\.js$/;

export function hookCircus(): void {
  onLoad<Adapter | { default: Adapter }>(CIRCUS, (module) => {
    const adapter = "default" in module.exports ? module.exports.default : module.exports;
    if (typeof adapter !== "function") return standAside("jest");
    module.exports = (...args) => {
      const [, config, environment, , file] = args;
      enterScope(environment.global);
      const [own, follow] = [environment.handleTestEvent, createHandler(config, environment, file)];
      // The project's own handler may skip a test or add an error, so it goes first.
      environment.handleTestEvent = own
        ? async (...event) => (await own.apply(environment, event), follow(...event))
        : follow;
      return Promise.resolve(adapter(...args)).finally(() => enterScope(globalThis));
    };
  });
}

function createHandler(config: ProjectConfig, environment: Environment, file: string): Handler {
  const nameOf = createNamer();
  const wanted = new Map<Test, { id: string; open?: OpenTest; errors: unknown[] }>();
  const open = (test: Test) => wanted.get(test)!.open ??= new OpenTest(wanted.get(test)!.id, file);
  const select = (block: Block, blockId: string) => {
    for (const child of [...block.children]) {
      const id = nameOf(blockId, child.name);
      if (!isWanted(id)) child.mode = "skip";
      if ("children" in child) select(child, id);
      else if (isWanted(id)) {
        wanted.set(child, { id, errors: [] });
        // jest 29 starts these at once, and gives their events only when their turn comes.
        if (child.concurrent) child.fn &&= announced(hinted(() => id, child.fn), () => open(child).enter("body"));
        const copies = child.concurrent ? [] : repeatsOf(id).map((): Test => ({ ...child, errors: [] }));
        for (const copy of copies) wanted.set(copy, { id, errors: [] });
        block.children.splice(block.children.indexOf(child) + 1, 0, ...copies);
      }
    }
  };

  let expect: Expect | undefined;
  return ({ name, test, hook, runtimeGlobals }, state) => {
    expect ??= runtimeGlobals?.expect;
    if (name === "run_start" && isTrial) Object.assign(expect?.getState().snapshotState ?? {}, UNSAVED);
    if (name === "run_start") select(state.rootDescribeBlock, idInProject(file, config.displayName?.name));
    if (plan!.liftLimits) {
      for (const limited of [test, hook]) if (limited) limited.timeout = NO_LIMIT_MS;
      environment.global[Symbol.for("RETRY_TIMES")] = 0;
      state.describeRetryOptions &&= new WeakMap();
    }
    const entry = test && wanted.get(test);
    if (!entry) return;
    // By its last event, jest has turned the errors of node:assert into text.
    if (entry.errors.length === 0) entry.errors = test.errors.flat();
    if (name === "test_start") open(test);
    else if (name === "test_fn_start") open(test).enter(test.errors.length > 0 ? "teardown" : "body");
    else if (name === "test_fn_success" || name === "test_fn_failure") open(test).enter("teardown");
    else if (name === "test_skip" || name === "test_todo") open(test).end("skipped");
    else if (name === "test_done" && test.errors.length > 0) open(test).end("failed", describeError(entry.errors[0]));
    else if (name === "test_done") open(test).end(test.failing ? "skipped" : "passed");
  };
}
