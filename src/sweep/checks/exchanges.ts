// What the checks say otherwise of a TCP service, where nothing tells a retry from the next query.
import { formatDuration } from "../../base/words.ts";
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import { isAnswered, isExchange } from "../exchanges.ts";
import { fileOf } from "../sources.ts";
import { brokenCheck } from "./broken_check.ts";
import { type Check, type Evidence, type Hit, recordsAfter, sentence, type Sign } from "./check.ts";
import { crash } from "./crash.ts";
import { hang } from "./hang.ts";
import { LONG_MS, longTimeout, waitingHit } from "./long_timeout.ts";
import { unlessInBrowser } from "./pages.ts";
import { wrongResult } from "./wrong_result.ts";

const IN_CLIENT = "The limit has to be the client's own: one on the server, such as statement_timeout, does not end " +
  "a silence. If it has one that is longer than this, raise the sweep's --timeout.";

const GIVE_UP = "Give up after a few attempts or a deadline, and let the error reach the caller. " +
  "If it does give up, raise the sweep's --timeout.";

/** A call whose first argument is a connection. */
const HANDS_OVER = /^(?!\s*(async )?def ).*\w\((\{\s*|\w+=)?(conn\w*|client|db|pool|session|redis)\s*[,)}]/;

const TEST_FILE_LINES = 5000;

/** A time limit is a setting of the client, and so one cause for all of a service's queries. */
const waiting: Check = (evidence) => {
  const hit = waitingHit(evidence);
  const { record, call: { endpoint } } = hit ?? evidence.hits[0];
  const isOpening = hit && record.session?.isOpening;
  const cause = { whole: `${endpoint.id}${isOpening ? " (connecting)" : ""}` };
  const [slow] = [...longTimeout(evidence), ...slowToFail(evidence)];
  if (slow) return [{ ...slow, cause }];
  const fix = `Limit the time for ${isOpening ? "connecting, and for " : ""}each query. ${IN_CLIENT}`;
  const keepsTrying = evidence.run.records.filter(isFaulted).length > 2;
  return hang(evidence).map((sign) => {
    if (hit) return unlessTests({ ...sign, cause, fix }, evidence);
    return keepsTrying ? { ...sign, cause: { whole: `${endpoint.id} (reconnecting)` }, fix: GIVE_UP } : sign;
  });
};

/** An error that nothing catches is the connection's, if the test's own error is the same. */
const crashing: Check = (evidence) =>
  crash(evidence).map((sign) => {
    const { uncaught, error } = evidence.run;
    if (sign.cause !== "site" || uncaught.length === 0) return sign;
    const fix = "Listen for the errors of a connection for as long as you hold it, and of a pool for its idle ones.";
    return uncaught.some(({ message }) => message === error?.message) ? unlessTests({ ...sign, fix }, evidence) : sign;
  });

const misleading: Check = (evidence) => {
  const hit = evidence.hits.at(-1)!;
  if (turnedElsewhere(hit, evidence)) return [];
  const { reachedUpstream, service, messageBytes } = hit.record;
  const count = (records: readonly TrafficRecord[]): number =>
    records.filter((one) => one.service === service && one.messageBytes === messageBytes).length;
  const isResent = reachedUpstream && count(evidence.run.records) > count(evidence.baseline.records);
  return wrongResult(evidence).map((sign) =>
    isResent
      ? {
        ...sign,
        details: [...sign.details, "A message of the same size followed, so the server probably did the work twice."],
        fix: "Keep the client from sending a write again by itself, or make that write safe to repeat.",
      }
      : sign
  );
};

/** The first that finds something speaks. */
export const EXCHANGE_CHECKS: readonly Check[] = [
  (evidence) => hang(evidence).length > 0 ? waiting(evidence) : [],
  crashing,
  brokenCheck,
  unlessInBrowser(misleading),
  waiting,
];

/** A connection that a fixture opens and hands to the app has the tests' settings, and not the app's. */
function unlessTests(sign: Sign, { sources }: Evidence): Sign {
  const { session, origin } = sign.record;
  const isHandedOver = session?.isFixtures && origin?.testSite &&
    sources.linesFrom(`${fileOf(origin.testSite)}:1`, TEST_FILE_LINES).some((line) => HANDS_OVER.test(line));
  const doubt = "The test seems to bring its own connection, so the app's own may be set up otherwise.";
  return isHandedOver ? { ...sign, level: "advice", details: [...sign.details, doubt] } : sign;
}

/** A pool waits for a connection, and not for an answer, so no exchange shows how long that took. */
function slowToFail({ trial, hits: [{ record, call }], run, baseline }: Evidence): Sign[] {
  if (run.timedOut || run.testMs - baseline.testMs < LONG_MS) return [];
  return [{
    kind: "long-timeout",
    level: "advice",
    outcome: run.passed ? "survived" : "failed",
    record,
    cause: "site",
    proof: "traffic",
    headline: sentence(trial, `takes ${formatDuration(run.testMs)}`, call.endpoint.id),
    details: [],
    fix: "If its callers cannot wait that long, shorten the timeout of the client or its pool.",
  }];
}

/** Whether the app went on to ask another service for more than it usually does, as when its cache is down. */
function turnedElsewhere(hit: Hit, { run, baseline }: Evidence): boolean {
  const isAnswer = (one: TrafficRecord): boolean => isExchange(one) && isAnswered(one);
  const next = recordsAfter(hit, run).find((one) => one.service !== hit.record.service && isAnswer(one));
  const count = (records: readonly TrafficRecord[]): number =>
    records.filter(({ service }) => service === next!.service).length;
  return next !== undefined && count(run.records) > count(baseline.records);
}
