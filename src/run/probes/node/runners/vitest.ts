// vitest's main process. Its plug-ins and set-up files can be named only in the project's config, so this gets at its class.
import { realpathSync } from "node:fs";
import process from "node:process";
import { isMainThread } from "node:worker_threads";
import { emit } from "../channel.ts";
import { onEsModule } from "./es_module.ts";
import { around, before, hasMethods, standAside } from "./patch.ts";
import { idInProject, isSelecting, isTrial, isWanted } from "./selection.ts";
import { launch, shortcutWith } from "./shortcut.ts";
import { fitsWorkers, hookVitestWorker } from "./vitest_worker.ts";

interface Config {
  name?: string;
  mode?: string;
  pool?: string;
  watch: boolean;
  passWithNoTests?: boolean;
  shard?: unknown;
  minWorkers?: number;
  poolOptions?: Record<string, { minForks?: number; minThreads?: number }>;
  coverage: { enabled: boolean };
  browser?: { enabled?: boolean };
}

interface Project {
  config: Config;
}

/** A pair up to vitest 2, and an object from then on. */
type Specification = { project?: Project; moduleId?: string; 0: Project; 1: string };

interface Vitest {
  config: Config;
  projects: Project[];
  reporters: object[];
  cache: { results?: { writeToCache?(): unknown }; _update?(): unknown };
  start(): Promise<unknown>;
  runFiles(specifications: Specification[], areAll: boolean): Promise<unknown>;
}

/** Tells a worker that the main process is followed. */
const WORKER_VARIABLE = "CHAOS_PROBE_VITEST";

const OWN_POOLS = /^(forks|threads|vmForks|vmThreads)$/;

export function hookVitest(): void {
  if (process.env[WORKER_VARIABLE] && (!isMainThread || process.send)) return hookVitestWorker();
  const folder = isMainThread && folderOf(launch!.argv[0]);
  if (!folder) return;
  if (!fitsWorkers(folder)) return standAside("vitest");
  let isFound = false;
  process.once("exit", () => isFound || !process.env.VITEST || standAside("vitest"));
  onEsModule<{ Vitest: { prototype: Vitest } }>(/\/vitest\/dist\/.*cli-api.*\.js$/, ["Vitest"], ({ Vitest }) => {
    isFound = hasMethods(Vitest.prototype, "start", "runFiles");
    if (!isFound) return;
    before(Vitest.prototype, "start", (vitest) => isTrial && configureTrial(vitest));
    around(Vitest.prototype, "runFiles", runFiles);
  });
}

/** The package's folder, if this is its command. */
function folderOf(script = ""): string | undefined {
  try {
    if (script.includes("vitest")) {
      return /^(.*[\\/]vitest)[\\/](vitest\.mjs|dist[\\/]cli\.js)$/.exec(realpathSync(script))?.[1];
    }
  } catch {
    // It is not a file.
  }
}

function configureTrial(vitest: Vitest): void {
  for (const { config } of [vitest, ...vitest.projects]) {
    config.coverage.enabled = false;
    config.watch = false;
    if (!isSelecting) continue;
    // Up to vitest 3, a pool starts a worker for each core, and another after each file.
    Object.assign(config, { shard: undefined, minWorkers: 0 });
    for (const pool of Object.values(config.poolOptions ?? {})) Object.assign(pool, { minForks: 0, minThreads: 0 });
  }
  vitest.reporters = vitest.reporters.filter(({ constructor }) =>
    !/junit|json|html|blob|github/i.test(constructor.name)
  );
  // These record how long each file took, and whether it failed.
  if (vitest.cache.results?.writeToCache) vitest.cache.results.writeToCache = () => {};
  if (vitest.cache._update) vitest.cache._update = () => {};
}

function runFiles(vitest: Vitest, [all, areAll]: Parameters<Vitest["runFiles"]>, run: Vitest["runFiles"]) {
  const configOf = (spec: Specification) => (spec.project ?? spec[0]).config;
  const wanted = all.filter((spec) => isWanted(idInProject(spec.moduleId ?? spec[1], configOf(spec).name)));
  if (wanted.length === 0 && isSelecting) vitest.config.passWithNoTests = true;
  if (wanted.map(configOf).some(({ browser, pool = "forks" }) => browser?.enabled || !OWN_POOLS.test(pool))) {
    emit({ type: "note", message: "vitest's tests in a browser, or in a pool that is not its own, are not seen." });
  }
  process.env[WORKER_VARIABLE] = "1";
  emit({ type: "runner", name: "vitest", shortcut: shortcutWith([...launch!.execArgv, ...launch!.argv]) });
  return run(wanted, areAll).finally(() => emit({ type: "runner-end" }));
}
