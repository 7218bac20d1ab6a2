// What the runs of a test would share with others, as far as two clean runs show it.
import { availableParallelism, totalmem } from "node:os";
import { SOURCE_HEADER } from "../../base/shared/in_place.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { DEMO } from "../../net/http/target.ts";
import type { Config } from "../../rules/config/schema.ts";
import type { TestRef } from "../../run/probes/protocol.ts";
import type { Observation } from "../observation.ts";
import type { CleanRuns } from "../plan/clean_runs.ts";
import { ALONE, type Claim, type Limits } from "./scheduler.ts";
import { isExchange } from "../exchanges.ts";

/** Room for a test runner and its workers. */
const RUN_BYTES = 512 * 1024 * 1024;
const RUNS_PER_CORE = 16;

/** `jobs` is the user's own word on how many may run at once. */
export function limitsFor(jobs: number | undefined): Limits {
  if (jobs !== undefined) return { runs: jobs, busy: jobs };
  const cores = availableParallelism();
  return { runs: Math.max(1, Math.min(RUNS_PER_CORE * cores, 64, Math.floor(totalmem() / RUN_BYTES))), busy: cores };
}

/**
 * A server or port that is the same in both runs is not the test's own. Tests that only read from it may share it. Nothing
 * is known of what a whole command shares, so that runs alone.
 */
export function claimOf(tests: readonly TestRef[] | undefined, { first, second }: CleanRuns, config: Config): Claim {
  if (tests === undefined) return ALONE;
  const ids = new Set(tests.map(({ id }) => id));
  const [inFirst, inSecond] = [first, second].map((run) => usesIn(run, ids, config));
  const fixed = [...inFirst.keys()].filter((key) => inSecond.has(key));
  const isChanged = (key: string): boolean => inFirst.get(key)! || inSecond.get(key)!;
  return { shared: fixed.filter((key) => !isChanged(key)), exclusive: fixed.filter(isChanged) };
}

/** What these tests and their fixtures use, and whether they may change it. */
function usesIn({ records, tests }: Observation, ids: ReadonlySet<string>, config: Config): Map<string, boolean> {
  const uses = new Map<string, boolean>();
  for (const record of records) {
    const during = record.origin?.during ?? null;
    const server = (during === null || ids.has(during)) && !record.origin?.isMocked && serverOf(record, config);
    if (server) uses.set(server, uses.get(server) || record.effect !== "read" || isExchange(record));
  }
  for (const { id, ports } of tests) for (const { port } of ids.has(id) ? ports : []) uses.set(`port ${port}`, true);
  return uses;
}

/** Each proxy has a demo of its own, and its own turns in stubs and recordings. */
function serverOf(record: TrafficRecord, { target, services }: Config): string | undefined {
  const { service, host, intercepted, responseHeaders } = record;
  if (new HeaderList(responseHeaders).has(SOURCE_HEADER)) return undefined;
  const standIn = service !== null ? services?.[service].target : intercepted ? undefined : target;
  return standIn === DEMO ? undefined : standIn ?? host!;
}
