import type { Finding } from "../../base/api.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import type { Evidence, Outcome, Sign } from "../checks/check.ts";
import type { Grade } from "../checks/grade.ts";
import { noteOn } from "../checks/notes.ts";
import { sitesOf } from "../plan/callers.ts";
import type { Trial } from "../plan/trial.ts";
import { errorsAmong, linesOf } from "../runners/output.ts";
import type { SoloTest } from "./solo_tests.ts";
import { timelineOf, type TimelineRow } from "./timeline.ts";

const PLAIN_CLIENT =
  /^(curl|wget|python|node|undici|deno|bun|go-http|java|okhttp|apache|axios|got|ruby|faraday|mozilla|grpc)/i;

/** What is kept of a sign. */
export interface Shown extends Pick<Sign, "kind" | "level" | "isInTraffic" | "headline" | "fix" | "onReplay"> {
  /** Equal for the signs of one bug. */
  cause: string;
  endpoint: string;
  /** The lines that led to the call, innermost first. */
  sites: readonly string[];
}

/** All that is kept of a trial. It holds none of the run, so that a long sweep's memory stays flat. */
export interface TrialResult extends Trial, Pick<Grade, "outcome" | "headline" | "details"> {
  test: SoloTest;
  signs: Shown[];
  /** Whether each call that met a fault was made again. */
  wasRetried: boolean;
  /** A reason to look at it though it shows nothing. */
  note?: string;
  findings: Finding[];
  exitCode: number;
  durationMs: number;
  /** How the test failed. */
  error?: string;
  timeline: TimelineRow[];
  laterAttempts: number;
  /** The last lines of the command's output, if it shows something. */
  lastLines: string[];
  /** Lines about errors that it prints only under the fault. */
  errorLines: string[];
  /** Paths within the report's folder. */
  config: string;
  log: string;
}

export function resultFrom(
  evidence: Evidence,
  { outcome, headline, details, signs, hits }: Grade,
  hide: (text: string) => string,
): Omit<TrialResult, keyof Trial | "test" | "config" | "log"> {
  const { run, baseline } = evidence;
  const { exitCode, durationMs, error } = run;
  const lastLines = outcome === "survived" ? [] : linesOf(run.output).slice(-20);
  const sender = signs.length > 0 && outcome !== "unnoticed" && senderOf(signs[0].record);
  return {
    ...{ outcome, headline, exitCode, durationMs, lastLines },
    ...timelineOf(evidence, signs, hide),
    details: sender ? [...details, sender] : details,
    signs: signs.map((sign) => shown(sign, evidence)),
    wasRetried: hits.length > 0 && hits.every(({ wasRetried }) => wasRetried),
    note: signs.some(({ level }) => level === "bug") ? undefined : noteOn(evidence),
    findings: signs.flatMap(({ finding }) => finding ?? []),
    error: error && linesOf([error.type, error.message].filter(Boolean).join(": ")).slice(0, 3).join("\n"),
    errorLines: outcome === "survived" ? [] : errorsAmong(baseline.newLinesIn(run), lastLines),
  };
}

function shown(
  { kind, level, isInTraffic, headline, fix, onReplay, record, isOfSite }: Sign,
  evidence: Evidence,
): Shown {
  const { call } = evidence.hits.find((hit) => hit.record === record) ?? evidence.hits.at(-1)!;
  const endpoint = (evidence.endpoints.of(record) ?? call.endpoint).id;
  const { testSite } = record.origin ?? {};
  const sites = sitesOf(record).length > 0 || !testSite ? sitesOf(record) : [testSite];
  const place = isOfSite
    ? [sites[0] ?? endpoint]
    : [endpoint, ...call.endpoint.id === endpoint ? call.sites : sites.slice(0, 1)];
  const cause = JSON.stringify([kind, level, ...place]);
  return { kind, level, isInTraffic, headline, fix, onReplay, cause, endpoint, sites };
}

/** An SDK has a retry loop of its own, which is the one to mend. */
function senderOf({ requestHeaders }: TrafficRecord): string | undefined {
  const agent = new HeaderList(requestHeaders).get("user-agent")?.split(" ")[0].slice(0, 60);
  return agent && !PLAIN_CLIENT.test(agent)
    ? `The request came from ${agent}. If that is an SDK, look at its retry settings first.`
    : undefined;
}

/** Whether a trial shows neither that the test copes nor that it does not. */
export function isInconclusive({ outcome }: { outcome: Outcome }): boolean {
  return outcome === "flaky" || outcome === "not-reached";
}

export function asFlaky(result: TrialResult, headline = "What it showed did not come again."): TrialResult {
  const details = [`The first run showed this: ${result.headline}`];
  return { ...result, outcome: "flaky", headline, details, signs: [], findings: [] };
}

export function showsBug({ signs }: TrialResult): boolean {
  return signs.some(({ level }) => level === "bug");
}
