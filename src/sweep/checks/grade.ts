import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import { asSentence } from "../../run/advice.ts";
import { sitesOf } from "../plan/callers.ts";
import type { Endpoints } from "../plan/endpoints.ts";
import { type Aimed, ruleName, subjectOf, testedBy } from "../plan/trial.ts";
import { type Check, type Evidence, type Hit, type Outcome, sentence, type Sign, whatRan } from "./check.ts";
import { KINDS } from "../kinds.ts";
import { CHECKS } from "./list.ts";
import { despiteMocks } from "./mocked.ts";
import { whatPageDid } from "./pages.ts";
import { excuseFor, howItFailed } from "./retry.ts";
import { despiteShortenedPauses } from "./shortened_pauses.ts";
import { EXCHANGE_CHECKS } from "./exchanges.ts";

/** Its outcome and its words are for a trial that is left with no sign. The worst sign comes first. */
export interface Grade extends Pick<Sign, "headline" | "details"> {
  outcome: Outcome;
  signs: Sign[];
  hits: Hit[];
  /** If it is `not-reached`: whether that has a known cause, as that another call took the fault. */
  hasStrayed?: boolean;
}

/** Checks a trial's run, if its faults landed where they were aimed. */
export function grade(given: Omit<Evidence, "hits">): Grade {
  const { trial, run, endpoints } = given;
  if (run.gaps?.length) return unrecorded(run.gaps[0].message);
  const landings = trial.faults.map((aimed, i) => {
    const rule = ruleName(aimed, i);
    const met = run.records.filter(({ results }) => results.some((one) => one.rule === rule && one.state === "fired"));
    const record = met.find((one) => isOwn(one, aimed, endpoints));
    return { aimed, record, stray: record ? undefined : met.at(0) };
  });
  // A fault that landed elsewhere makes this another trial than it claims to be.
  const strayed = landings.find(({ stray }) => stray);
  if (strayed) return missed(strayed.aimed, endpoints.of(strayed.stray!)?.id ?? "another endpoint");
  const tested = testedBy({ faults: landings, revealing: trial.revealing });
  const unmet = tested.find(({ record }) => !record);
  const hits = tested.flatMap(({ aimed, record }) => record ? hitOf(aimed, record, given) : []);
  if (hits.length === 0) return missed(unmet!.aimed);

  const evidence = { ...given, hits };
  const isTcp = hits.some(({ call }) => call.end);
  const signs = (isTcp ? [EXCHANGE_CHECKS] : CHECKS).flatMap((checks) => firstFound(checks, evidence))
    .sort((a, b) =>
      Number(a.level === "advice") - Number(b.level === "advice") || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)
    );
  if (run.passed && unmet && signs.length === 0) return missed(unmet.aimed);
  return {
    outcome: run.timedOut ? "hung" : run.passed ? "survived" : "failed",
    headline: sentence(trial, run.timedOut ? "does not end" : run.passed ? "passes" : "fails", whatRan(run)),
    details: whatPageDid(evidence) ??
      (run.passed ? [] : [[howItFailed(run), !isTcp && excuseFor(evidence)].filter(Boolean).join(" ")]),
    signs,
    hits,
  };
}

function firstFound(checks: readonly Check[], evidence: Evidence): Sign[] {
  const counts = ({ kind }: Sign): boolean => evidence.hits.every(({ fault }) => fault.shows?.includes(kind) ?? true);
  for (const check of checks) {
    const signs = check(evidence);
    if (signs.length > 0) {
      return despiteMocks(signs.filter(counts), evidence).map((sign) => despiteShortenedPauses(sign, evidence));
    }
  }
  return [];
}

function missed({ call }: Aimed, taker?: string): Grade {
  return {
    outcome: "not-reached",
    headline: `No request to ${subjectOf(call.endpoint.id, call.number)} met the fault in this run.`,
    details: taker ? [`A request to ${taker} met it instead: it came earlier than it does with no fault.`] : [],
    signs: [],
    hits: [],
    hasStrayed: taker !== undefined,
  };
}

/** What the app did after a gap, it did about an error that no API would have given. */
function unrecorded(message: string): Grade {
  const headline = "The trial is inconclusive: the app made a call that was not recorded.";
  const details = [asSentence(message), "Give that host a stub or a stand-in, or name it with --live."];
  return { outcome: "not-reached", headline, details, signs: [], hits: [], hasStrayed: true };
}

/** Whether a request that a call's rule matched is that call's. One that no endpoint claims has an id that does not look like one. */
function isOwn(record: TrafficRecord, { call: { endpoint, sites, end } }: Aimed, endpoints: Endpoints): boolean {
  if (end) return true;
  const known = endpoints.of(record);
  return (known ? known === endpoint : record.operation === endpoint.operation) &&
    (sites.length === 0 || sitesOf(record)[0] === sites[0]);
}

function hitOf(aimed: Aimed, record: TrafficRecord, { run, baseline, endpoints }: Omit<Evidence, "hits">): Hit {
  if (aimed.call.end) return { ...aimed, record, wasRetried: false, gotThrough: false };
  const attempts = run.records.filter(({ callId }) => callId === record.callId);
  // A retry with a new nonce looks like a new call, but is one more than its endpoint usually gets.
  const toEndpoint = run.records.filter((other) => endpoints.of(other) === aimed.call.endpoint);
  const isOneMore = toEndpoint.length > baseline.usualFor(record).requests;
  const wasRetried = isOneMore || attempts.length > baseline.repeatsOf(record, run) ||
    attempts.some((other) => other !== record && other.keys.some((key) => record.keys.includes(key)));
  const gotThrough = wasRetried &&
    (isOneMore ? toEndpoint : attempts).some((other) =>
      other.start > record.start && !isFaulted(other) && other.status !== null
    );
  return { ...aimed, record, wasRetried, gotThrough };
}
