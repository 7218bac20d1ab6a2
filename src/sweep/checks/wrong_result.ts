import { statusMeant } from "../../base/shared/grpc_status.ts";
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import { sitesOf } from "../plan/callers.ts";
import { Assertion } from "./assertion.ts";
import { type Check, type Evidence, type Hit, injectedStatus, recordsAfter, sentence, type Sign } from "./check.ts";
import { BODY, ignoresCallbackError, isDeclaredToGiveResponse, keepsError, returnsResponse } from "./handlers.ts";
import { wasSpokenOf } from "./spoken.ts";
import { fieldsOf, isAccepted, isTelemetry } from "./writes.ts";

/** So much of an injected body tells it from any other text. */
const TELLING_LENGTH = 24;

const REPORT = "Pass the failure on to the caller, or mark the result as incomplete.";
const CHECK_STATUS = "Check the answer's status before you use its body.";

type Words = Pick<Sign, "level" | "fix"> & { does: string; detail: string };

/** The app went on as if nothing had happened, with a result that is not the right one. */
export const wrongResult: Check = (evidence) => {
  const hit = evidence.hits.at(-1)!;
  const words = evidence.baseline.passes && (writtenAsData(hit, evidence) ?? asserted(hit, evidence));
  if (!words) return [];
  const { does, detail, ...rest } = words;
  return [{
    ...rest,
    kind: "wrong-result",
    outcome: evidence.run.passed ? "unnoticed" : "failed",
    record: hit.record,
    cause: "caller",
    proof: "error",
    headline: sentence(evidence.trial, does, hit.call.endpoint.id),
    details: [detail],
  }];
};

function asserted(hit: Hit, evidence: Evidence): Words | undefined {
  const { run: { error }, sources } = evidence;
  // An assertion in the app's own code is an error that it raises. One with no words is a suite's, such as Ginkgo's.
  if (!error?.isAssertion || error.sites.length > 0 || error.type === "assertion" && !error.message.trim()) {
    return undefined;
  }
  const assertion = new Assertion(error, sources);
  if (assertion.isAboutMock || ignoresCallbackError(hit.record.origin, sources)) return undefined;
  const readsResponse = isDeclaredToGiveResponse(sitesOf(hit.record), sources) ||
    BODY.test(sources.lineAt(error.testSite!)) && returnsResponse(sitesOf(hit.record), sources);
  if (readsResponse && injectedStatus(hit) && hit.record.origin?.testSite) return undefined;
  if (startsAsInjected(assertion.actual.replace(/^b?["'`]|\\/g, ""), hit)) {
    const detail = "The test got the error's text in place of its result.";
    return { level: "bug", does: "has its error taken for data", detail, fix: CHECK_STATUS };
  }
  // A mock that answers once may have answered the retry otherwise.
  const wasPartlyRead = hit.record.status !== null && hit.record.reachedUpstream;
  if (hit.gotThrough && !wasPartlyRead || tookFallback(hit, evidence)) return undefined;
  if (assertion.isGranted && !hit.gotThrough) {
    const detail = "The test expects a refusal, and the app went ahead.";
    return {
      level: "bug",
      does: "fails open",
      detail,
      fix: "Refuse, or pass the failure on, when this call cannot be made.",
    };
  }
  if (assertion.showsFailure || gaveServerError(hit, evidence)) return undefined;
  const detail = "The app returned normally, and the test's assertion on that failed with no sign of an error.";
  const isLaterPage = !hit.call.end && hit.before.some((record) => evidence.endpoints.of(record) === hit.call.endpoint);
  if (
    !hit.gotThrough &&
    (assertion.isPartial || hit.fault.name === "early-end" || isLaterPage && hit.record.effect === "read")
  ) {
    return { level: "bug", does: "gives a part for the whole", detail, fix: REPORT };
  }
  // The test may be looking at what the upstream got, at a plainer answer that the app spoke of, or past the error beside it.
  const isWeak = hit.gotThrough || hit.record.effect !== "read" || wasSpokenOf(evidence) ||
    keepsError(sitesOf(hit.record), sources);
  return { level: isWeak ? "advice" : "bug", does: "gives a wrong result", detail, fix: REPORT };
}

function writtenAsData(hit: Hit, { run, baseline }: Evidence): Words | undefined {
  const write = recordsAfter(hit, run).filter((record) =>
    isAccepted(record) && baseline.calls(record) && !isTelemetry(record)
  )
    .find((record) =>
      [...fieldsOf(record)].some(([name, value]) =>
        !/err|reason|detail|fail/i.test(name) && startsAsInjected(value, hit)
      )
    );
  if (!write) return undefined;
  const detail = `The error's text was then sent on as data, in a ${write.method} that the upstream accepted.`;
  return { level: "bug", does: "has its error stored as data", detail, fix: CHECK_STATUS };
}

function startsAsInjected(text: string, { record }: Hit): boolean {
  const injected = record.outcome === "injected" && record.texts?.response?.slice(0, TELLING_LENGTH).toLowerCase();
  return injected ? injected.length === TELLING_LENGTH && text.toLowerCase().startsWith(injected) : false;
}

/** Whether the app, as a server, answered the test's own request with a 5xx. */
function gaveServerError({ record: hit }: Hit, { run, baseline }: Evidence): boolean {
  const isServerError = (record: TrafficRecord): boolean =>
    record.origin?.testSite != null && sitesOf(record).length === 0 && !isFaulted(record) &&
    (statusMeant(record) ?? 0) >= 500;
  return !baseline.records.some(isServerError) &&
    run.records.some((record) => isServerError(record) && record.start + record.durationMs >= hit.start);
}

/** Whether the app got an answer from somewhere that it does not usually ask. */
function tookFallback(hit: Hit, { run, baseline }: Evidence): boolean {
  return recordsAfter(hit, run).some((record) =>
    record.effect === "read" && !baseline.calls(record) && (statusMeant(record) ?? 500) < 400
  );
}
