// jest's main process. The tests themselves are followed in jest_circus.ts.
import { emit, plan } from "../channel.ts";
import { CIRCUS, hookCircus, type ProjectConfig } from "./jest_circus.ts";
import { around, hasMethods, onLoad, standAside } from "./patch.ts";
import { idInProject, isSelecting, isTrial, isWanted } from "./selection.ts";
import { launch, shortcutWith } from "./shortcut.ts";

interface GlobalConfig {
  maxWorkers: number;
  watch: boolean;
  watchAll: boolean;
}

interface Configs {
  globalConfig: GlobalConfig;
  configs: { testRunner: string }[];
}

interface JestConfig {
  readConfigs(...args: unknown[]): Configs | Promise<Configs>;
}

interface SearchSource {
  getTestPaths(...args: unknown[]): Promise<{ tests: { path: string; context: { config: ProjectConfig } }[] }>;
}

interface Outcome {
  results: { success: boolean; numFailedTestSuites: number; snapshot?: { failure: boolean } };
}

interface Core {
  runCLI(...args: unknown[]): Promise<Outcome>;
  SearchSource: { prototype: SearchSource };
}

interface Sequencer {
  cacheResults(...args: unknown[]): void;
}

const FOR_TRIALS = {
  collectCoverage: false,
  updateSnapshot: "none",
  reporters: [["default", {}]],
  json: false,
  outputFile: undefined,
  testResultsProcessor: undefined,
  notify: false,
  watch: false,
  watchAll: false,
};

const FOR_SELECTION = { passWithNoTests: true, shard: undefined, onlyChanged: false, onlyFailures: false };

export function hookJest(): void {
  let isFollowed = false;
  let isWatching = false;
  const end = () => isFollowed && emit({ type: "runner-end" });
  const follow = (found: Configs): Configs => {
    isFollowed = found.configs.every(({ testRunner }) => CIRCUS.test(testRunner));
    if (!isFollowed) {
      emit({
        type: "note",
        message: "jest's tests can be told apart only under jest-circus, its default since release 27.",
      });
      return found;
    }
    emit({ type: "runner", name: "jest", shortcut: shortcutWith([...launch!.execArgv, ...launch!.argv]) });
    const globalConfig = isTrial ? forTrial(found.globalConfig) : found.globalConfig;
    isWatching = globalConfig.watch || globalConfig.watchAll;
    return { ...found, globalConfig };
  };

  onLoad<JestConfig>(/\/jest-config\/build\/index\.js$/, ({ exports }) => {
    if (!hasMethods(exports, "readConfigs")) return standAside("jest");
    // Before release 26 it gives no promise.
    around(exports, "readConfigs", (_exports, args, read) => {
      const found = read(...args);
      return "then" in found ? found.then(follow) : follow(found);
    });
  });

  onLoad<Core>(/\/@jest\/core\/build\/(index|jest)\.js$/, (module) => {
    const { runCLI, SearchSource } = module.exports;
    // Its exports are getters.
    module.exports = Object.create(module.exports, {
      ...Object.getOwnPropertyDescriptors(module.exports),
      runCLI: { enumerable: true, value: (...args: unknown[]) => runCLI(...args).then(excuseObsolete).finally(end) },
    });
    if (!isSelecting || !hasMethods(SearchSource?.prototype, "getTestPaths")) return;
    around(SearchSource.prototype, "getTestPaths", async (_source, args, search) => {
      const found = await search(...args);
      const tests = found.tests.filter(({ path, context }) =>
        isWanted(idInProject(path, context.config.displayName?.name))
      );
      return { ...found, tests };
    });
  });

  onLoad<{ default: { prototype: Sequencer } }>(/\/@jest\/test-sequencer\/build\/index\.js$/, ({ exports }) => {
    around(exports.default.prototype, "cacheResults", (_sequencer, args, write) => {
      if (!isTrial) write(...args);
      if (isWatching) end();
    });
  });

  hookCircus();
}

function forTrial(config: GlobalConfig): GlobalConfig {
  const files = new Set(plan!.tests?.map(({ file }) => file));
  const selection = isSelecting && { ...FOR_SELECTION, maxWorkers: Math.min(config.maxWorkers, files.size || 1) };
  return Object.freeze({ ...config, ...FOR_TRIALS, ...selection });
}

/** A snapshot that does not match fails its test. One that no test asked for would fail the run. */
function excuseObsolete(outcome: Outcome): Outcome {
  const { results } = outcome;
  if (isTrial && results.snapshot?.failure) results.success = results.numFailedTestSuites === 0;
  return outcome;
}
