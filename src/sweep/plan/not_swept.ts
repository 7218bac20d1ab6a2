// Whatever a sweep leaves alone, it says so.
import { plural } from "../../base/words.ts";
import { SOURCE_HEADER } from "../../base/shared/in_place.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { isLocal } from "../../net/http/loopback.ts";
import { parseSite } from "../../net/http/site.ts";
import { pathOf } from "../../net/http/request_target.ts";
import { segmentsOf, templateOf } from "../../base/shared/path_segments.ts";
import type { TestResult } from "../../run/probes/report.ts";
import { focus, type Observation, resultOf, type TestId, testOf } from "../observation.ts";
import { ABOUT_LANES, type CleanRuns } from "./clean_runs.ts";
import { type Maker, makerOf, sightingsIn } from "./sightings.ts";
import { TCP } from "../../base/shared/tcp_url.ts";

export interface NotSwept {
  /** A test's id, or a call. */
  what: string;
  why: string;
  site: string | null;
}

export const MAKERS: Partial<Record<Maker, string>> = {
  fixture: "a fixture makes this call",
  command: "it comes from outside the tests, from a program with no probe",
  test: "a test makes this call itself",
  library: "no line of the project's code leads to this call",
};

/** The tests that cannot be relied on, by id. One that fails in the second run may only have missed its neighbours. */
export function leftOutTests({ first, second, disturbed }: CleanRuns): Map<TestId, NotSwept> {
  const calling = new Set(first.records.map(testOf));
  const whyNot = ({ id, result, error }: TestResult): string | undefined => {
    if (result === "passed") return undefined;
    if (result === "skipped") return calling.has(id) ? "it is skipped, or expected to fail" : undefined;
    if (disturbed.has(id)) return "it passes only if its calls do not go through the proxy";
    if (resultOf(second, id)?.result === "passed") return FLAKY;
    const down = first.records.find((record) => testOf(record) === id && isRemoteAndDown(record));
    if (down) return `it fails, and its remote host was not reached, which its client sees as a reset (${down.host})`;
    return `it fails with no fault${
      error ? ` (${[error.type, error.message.split("\n")[0]].filter(Boolean).join(": ").slice(0, 120)})` : ""
    }`;
  };
  // A parent fails with any of its subtests.
  const excused = new Set(first.tests.filter(({ result }) => result === "failed").map(({ parent }) => parent));
  const leftOut = new Map<TestId, NotSwept>();
  for (const test of first.tests) {
    const why = excused.has(test.id) && !calling.has(test.id) ? undefined : whyNot(test);
    if (why) leftOut.set(test.id, { what: test.id, why, site: null });
  }
  if (
    sightingsIn(first).some(({ test }) => test === null) && ![first, second].every((run) => focus(run, null).passed)
  ) {
    const why = "only the whole command's passing could judge them, and it fails with no fault";
    leftOut.set(null, { what: "The calls that belong to no one test", why, site: null });
  }
  return leftOut;
}

function isRemoteAndDown({ host, outcome, reachedUpstream }: TrafficRecord): boolean {
  const site = host && parseSite("http", host);
  return outcome === "upstream-error" && !reachedUpstream && !!site && !isLocal(site.hostname);
}

export const FLAKY = "it is flaky: with no fault, it passed once and failed once";

/** For a test that has passed with its real hosts, and failed in this run. Nothing, if no recording had a part in that. */
export function whyNotReplayed({ gaps = [], records }: Observation, id: string): string | undefined {
  const gap = gaps.find(({ test }) => test === id);
  const wasReplayed = records.some((record) =>
    testOf(record) === id && new HeaderList(record.responseHeaders).get(SOURCE_HEADER) === "recording"
  );
  if (!gap && !wasReplayed) return undefined;
  return `it does not pass on the recording, and needs --live HOST${gap ? ` (${gap.message})` : ""}`;
}

/** The calls that no probe could lead to the proxy, and those that are not the project's own. Each stands once. */
export function callsLeftAlone(run: Observation): NotSwept[] {
  const swept = new Set(sightingsIn(run).map(({ record }) => record));
  const others = run.records.filter((record) => !swept.has(record))
    .map((record) => ({ what: nameOf(record), why: MAKERS[makerOf(record)]!, site: null }));
  const unswept = run.unswept.map(({ what, why, site }) => ({
    what: what.replace(/[?#].*/s, "").slice(0, 200),
    why,
    site,
  }));
  return [...new Map([...unswept, ...others].map((one) => [JSON.stringify(one), one])).values()];
}

function nameOf({ service, protocol, method, url, operation }: TrafficRecord): string {
  if (protocol === TCP) return `${TCP} ${service}, before or after a test`;
  return [service, method, templateOf(segmentsOf(pathOf(url))), operation].filter(Boolean).join(" ").slice(0, 200);
}

/** What else the clean runs show that limits a sweep's worth. */
export function cleanRunNotes({ first }: CleanRuns): string[] {
  const { laneRequests, recordsLeftOut, findings, exitCode, tests } = first;
  const last = tests.at(-1);
  return [
    ...first.notes,
    exitCode !== 0 && (last?.result === "failed" || !tests.some(({ result }) => result === "failed")) &&
    `With no fault, the command exited with ${exitCode}. Any tests that it did not get to were not swept.`,
    laneRequests > 0 && `${plural(laneRequests, "request")} went through lanes, and were not swept. ${ABOUT_LANES}`,
    recordsLeftOut > 0 && `The last ${plural(recordsLeftOut, "request")} of a run were too many to look at.`,
    ...findings.slice(0, 5).map(({ kind, message }) => `Even with no fault, there is a finding. ${kind}: ${message}.`),
  ].filter((note) => note !== false);
}

const SHOWN = 5;

/** For a terminal: by reason, with the first few of each. */
export function notSweptLines(all: readonly NotSwept[]): string[] {
  const byReason = new Map<string, string[]>();
  for (const { what, why, site } of all) {
    const [, reason, detail = ""] = /^(.*?)( \(.*\))?$/s.exec(why)!;
    if (!byReason.has(reason)) byReason.set(reason, []);
    byReason.get(reason)!.push(`  ${what}${site ? `, at ${site}` : ""}${detail}`);
  }
  return [...byReason].flatMap(([reason, lines]) => [
    `Not swept, as ${reason}:`,
    ...lines.slice(0, SHOWN),
    ...lines.length > SHOWN ? [`  and ${lines.length - SHOWN} more`] : [],
  ]);
}
