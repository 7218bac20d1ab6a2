// A trial's result in words.
import type { Finding } from "../base/api.ts";
import { formatDuration, listed, plural } from "../base/words.ts";
import { grpcStatusName } from "../net/http/grpc.ts";
import { HeaderList } from "../net/http/header_list.ts";
import { toEntry } from "../engine/journal/entry.ts";
import { isFaulted, type TrafficRecord } from "../engine/journal/record.ts";
import { counted } from "../engine/verdict/junit.ts";
import { firstRecordOf } from "./baseline.ts";
import type { Endpoints } from "./endpoints.ts";
import { formOf, SWEEP_FAULTS } from "./faults.ts";
import { type Grade, type Hit, isSafeToRepeat, lostAnotherWrite } from "./grade.ts";
import type { Observation } from "./observe.ts";
import { type Injection, subjectOf, type Trial } from "./trial.ts";

const TIMELINE_ROWS = 12;

const PLAIN_CLIENT =
  /^(curl|wget|python|node|undici|deno|bun|go-http|java|okhttp|apache|axios|got|ruby|faraday|mozilla|grpc)/i;

export interface TimelineRow {
  /** Since the first row's. */
  atMs: number;
  durationMs: number;
  request: string;
  result: string;
  isFaulted: boolean;
}

export interface Explanation {
  /** "POST /orders is written twice when its answer is lost." */
  headline: string;
  details: string[];
  fix?: string;
  /** What its replay will look like, where `run` cannot show the problem for what it is. */
  onReplay?: string;
  timeline: TimelineRow[];
  /** How many more attempts there were. */
  laterAttempts: number;
}

const FINDING_WORDS: Record<Finding["kind"], string> = {
  "duplicate-write": "is written twice",
  "ignored-retry-after": "is retried before Retry-After allows",
  "no-backoff": "is retried with no pause",
  "too-many-attempts": "is attempted too often",
  "no-timeout": "is waited for too long",
  "retried-permanent-error": "is retried in vain",
  "no-jitter": "is retried with no jitter",
};

export function explain(trial: Trial, grade: Grade, run: Observation, endpoints: Endpoints): Explanation {
  const shown = new Set(trial.faults.map(({ endpoint }) => endpoint));
  const blamed = new Set(grade.findings.flatMap(({ entries }) => entries));
  const start = run.records.findIndex(({ results }) => results.some(({ state }) => state === "fired"));
  // A request of no known endpoint is a fallback, and part of the story.
  const attempts = run.records.slice(Math.max(0, start))
    .filter((record) => blamed.has(record.id) || shown.has(endpoints.of(record) ?? trial.faults[0].endpoint));
  const words = wordsFor(trial, grade, run, endpoints);
  const sender = grade.problem && grade.outcome !== "unnoticed" ? senderOf(grade.hits[0].record) : undefined;
  const calls = new Set(
    attempts.filter((record) => isFaulted(record) || blamed.has(record.id)).map(({ callId }) => callId),
  );
  return {
    ...words,
    details: sender ? [...words.details, sender] : words.details,
    timeline: attempts.slice(0, TIMELINE_ROWS).map((record) =>
      rowOf(record, attempts[0].start, !calls.has(record.callId))
    ),
    laterAttempts: Math.max(0, attempts.length - TIMELINE_ROWS),
  };
}

/** An SDK has a retry loop of its own, which is the one to mend. */
function senderOf({ requestHeaders }: TrafficRecord): string | undefined {
  const agent = new HeaderList(requestHeaders).get("user-agent")?.split(" ")[0].slice(0, 60);
  return agent && !PLAIN_CLIENT.test(agent)
    ? `The request came from ${agent}. If that is an SDK, look at its retry settings first.`
    : undefined;
}

type Words = Pick<Explanation, "headline" | "details" | "fix" | "onReplay">;

function wordsFor(
  trial: Trial,
  { outcome, problem, findings, hits, miss, wasProgressing }: Grade,
  run: Observation,
  endpoints: Endpoints,
): Words {
  const last = trial.faults.at(-1)!;
  /** "X does this when it meets that", or with several faults or another subject, "when A meets this and B that". */
  const sentence = (does: string, subject = last.endpoint.id): string => {
    const isPlain = trial.faults.length === 1 && subject === last.endpoint.id;
    return isPlain
      ? `${subjectOf(last)} ${does} when ${formOf(last).words}.`
      : `${subject} ${does} when ${listed(...trial.faults.map(meets))}.`;
  };
  const exited = `The command exited with ${run.exitCode}.`;
  switch (outcome) {
    case "not-reached": {
      const other = miss?.stray && (endpoints.of(miss.stray)?.id ?? "another endpoint");
      return {
        headline: `No request to ${subjectOf(miss ?? last)} met the fault in this run.`,
        details: other ? [`A request to ${other} met it instead: it came earlier than it does with no fault.`] : [],
      };
    }
    case "hung":
      return {
        ...hungWords(hits, run, sentence, wasProgressing),
        onReplay: "It has no time limit, so end it with Ctrl-C.",
      };
    case "finding": {
      const record = firstRecordOf(findings[0], run);
      const headline = sentence(FINDING_WORDS[findings[0].kind], record && endpoints.of(record)?.id);
      return { headline, details: findings.map((one) => `${one.kind}: ${counted(one)}.`), fix: findings[0].fix };
    }
    case "unnoticed":
      return {
        headline: sentence("is dropped in silence", hits.find(({ endpoint }) => endpoint.write)!.endpoint.id),
        details: ["The write never reached the upstream, no other took its place, and yet the command passed."],
        fix: "Report the failed write or keep it for later, and have a test check that it arrived.",
        onReplay: 'It will say "passed", which is the problem. To check a fix, sweep again.',
      };
    case "failed": {
      if (!problem) return { headline: sentence("fails", "The command"), details: [`${exited} ${excuse(hits, run)}`] };
      const given = hits.find(({ wasRetried }) => !wasRetried);
      return {
        headline: given
          ? sentence("is not retried", given.endpoint.id)
          : sentence("fails, despite a retry,", "The command"),
        details: [
          given ? `${exited} The call was safe to repeat, and a second attempt would have got through.` : exited,
        ],
        fix: given
          ? formOf(given).retryFix ?? "Retry the call a few times, with a pause that grows."
          : "Check what the failed attempt leaves behind, and that the test allows the time for a retry.",
      };
    }
    default:
      return { headline: sentence("passes", "The command"), details: [] };
  }
}

function hungWords(
  hits: Hit[],
  run: Observation,
  sentence: (does: string, subject?: string) => string,
  wasProgressing = false,
): Words {
  const details = [`The command was still running after ${formatDuration(run.durationMs)}, and was ended.`];
  const waiting = hits.find(({ record }) => record.start + record.durationMs >= run.startedAt + run.durationMs);
  if (waiting) {
    const fix = "Give the request a timeout. If it has one that is longer than this, raise the sweep's --timeout.";
    return { headline: sentence("waits for ever", waiting.endpoint.id), details, fix };
  }
  if (wasProgressing) {
    return {
      headline: sentence("runs out of time", "The command"),
      details: [
        ...details,
        "It was still making progress, so this may be no fault of the client: pauses between retries add up.",
      ],
      fix: "Give it longer with --timeout, or shorten the client's pauses in tests.",
    };
  }
  const attempts = run.records.filter(({ callId }) => callId === hits[0].record.callId);
  return { headline: sentence("never ends", "The command"), details, fix: neverEndingFix(attempts) };
}

function neverEndingFix(attempts: TrafficRecord[]): string {
  if (attempts.length > 2) {
    return `Stop retrying after a few attempts or a deadline; it had made ${plural(attempts.length, "attempt")}. ` +
      "If it does stop, raise the sweep's --timeout.";
  }
  return attempts[1]?.outcome === "forwarded"
    ? "The retry got through, so look for what the failed attempt left open: " +
      "a response that is never read or closed can keep a process alive."
    : "Make sure that this failure ends the wait for the request, and that the error reaches the caller.";
}

function meets(injection: Injection): string {
  return `${subjectOf(injection)} meets "${injection.fault}"`;
}

function excuse(hits: Hit[], run: Observation): string {
  if (hits.some(({ fault }) => SWEEP_FAULTS[fault].lasts)) {
    return "No retry gets past an outage, so that is no problem.";
  }
  return hits.some(({ record }) => !isSafeToRepeat(record)) || lostAnotherWrite(run)
    ? "A write with no idempotency key is not safe to repeat, so giving up is no problem."
    : "It does so without the last fault too.";
}

function rowOf(record: TrafficRecord, since: number, isOtherCall: boolean): TimelineRow {
  const { method, path, query, operation, status, grpcStatus, outcome, reachedUpstream, faults } = toEntry(record, "");
  const fired = faults.filter(({ skipped }) => !skipped).map(({ detail }) => detail);
  const answer = grpcStatus === null ? String(status ?? "no answer") : grpcStatusName(grpcStatus);
  const ending = outcome === "client-left" ? "the client left" : fired.length === 0 && answer;
  const upstream = fired.length > 0 && (reachedUpstream ? "the upstream got it" : "the upstream never saw it");
  return {
    atMs: record.start - since,
    durationMs: record.durationMs,
    request: `${method} ${path}${query && `?${query}`}${operation ? ` ${operation}` : ""}`.slice(0, 200),
    result: [...fired, ending, upstream, isOtherCall && "another call"].filter(Boolean).join("; "),
    isFaulted: fired.length > 0,
  };
}
