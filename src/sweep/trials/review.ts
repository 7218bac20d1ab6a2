// What one trial cannot tell by itself, its neighbours can.
import { groupBy } from "../../base/group_by.ts";
import { sitesOf } from "../plan/callers.ts";
import { isInconclusive, type TrialResult, withSigns } from "./result.ts";
import { withSharedCauses } from "./shared_causes.ts";
import { regraded, type Shown } from "./shown.ts";

export function reviewed(results: readonly TrialResult[]): TrialResult[] {
  const relays = relaysAmong(results);
  const limited = new Set(results.filter(hasTimeout).map(entryOf));
  const byCall = groupBy(results.filter(({ faults }) => faults.length === 1), ({ faults }) => faults[0].call);
  return withSharedCauses(results).map((result) => {
    if (result.signs.length === 0) return result;
    const siblings = result.faults.length === 1 ? byCall.get(result.faults[0].call)! : [];
    const isVoid = (sign: Shown): boolean =>
      sign.isProvisional && relays.has(entryOf(result)) || isBareHang(sign) && waitsForItsMock(result, siblings);
    const isCallersWait = relays.has(entryOf(result)) && limited.has(entryOf(result));
    const signs = result.signs.filter((sign) => !isVoid(sign))
      .map((sign) => asAtOtherEnd(compared(sign, siblings), result, results));
    return withSigns(result, isCallersWait ? signs.map(leftToCaller) : signs);
  });
}

/** The line by which the test entered the project's code. */
function entryOf({ faults }: TrialResult): string | undefined {
  return sitesOf(faults.at(-1)!.call.occurrences[0].record).at(-1);
}

/**
 * The entries at which tests got the very status that was injected, whichever that was. Such code is an HTTP client or a
 * gateway: it has told its caller, and a test that goes on to read the body shows nothing of the app.
 */
function relaysAmong(results: readonly TrialResult[]): Set<string | undefined> {
  const byEntry = groupBy(results.filter(({ statusSeen }) => statusSeen !== undefined), entryOf);
  return new Set(
    [...byEntry].filter(([, own]) => new Set(own.map(({ statusSeen }) => statusSeen)).size > 1).map(([entry]) => entry),
  );
}

function hasTimeout(result: TrialResult): boolean {
  const { faults, signs } = result;
  return "hang" in faults.at(-1)!.form.rule && !isInconclusive(result) && !signs.some(({ kind }) => kind === "hang");
}

/** An HTTP client that ends its wait for some of its callers takes its time limit from them. */
function leftToCaller(sign: Shown): Shown {
  if (sign.kind !== "hang" || sign.proof !== "traffic") return sign;
  const details = [...sign.details, "Other tests do limit this wait, so the limit seems to be the caller's to give."];
  return { ...regraded(sign, { level: "advice" }), details };
}

function isBareHang({ kind, proof }: Shown): boolean {
  return kind === "hang" && proof !== "traffic";
}

/** A test that ends whenever its mock gets the request, and never otherwise, is itself waiting for that. */
function waitsForItsMock(result: TrialResult, siblings: readonly TrialResult[]): boolean {
  const hangs = ({ signs }: TrialResult): boolean => signs.some(isBareHang);
  const brief = siblings.filter(({ faults: [{ fault }], gotThrough }) => fault.wait !== "timeout" && !gotThrough);
  const [reached, kept] = [true, false].map((side) => brief.filter((one) => one.reachedUpstream === side));
  const isBothWays = kept.some(({ faults }) => "fail" in faults[0].form.rule) &&
    kept.some(({ faults }) => "dropConnection" in faults[0].form.rule);
  // Only an outage keeps a client that retries from its mock.
  const gaveUp = result.wasRetried && result.hasStoppedCalling;
  return result.test.id !== null && !result.reachedUpstream && (isBothWays || gaveUp) && kept.every(hangs) &&
    reached.length > 0 && !reached.some(hangs);
}

/** What a test does not recover from at both of its ends with a TCP service has one cause. */
function asAtOtherEnd(sign: Shown, { test, faults: [{ call }] }: TrialResult, results: readonly TrialResult[]): Shown {
  if (sign.kind !== "no-recovery" || call.end !== "last") return sign;
  const first = results.filter((one) => one.test === test && one.faults[0].call.endpoint === call.endpoint)
    .flatMap(({ signs }) => signs).find(({ kind, level }) => kind === sign.kind && level === sign.level)!;
  return { ...sign, id: first.id, siteId: first.siteId };
}

/** A client that gets past one passing fault meant to get past the others. */
function compared(sign: Shown, siblings: readonly TrialResult[]): Shown {
  const survived = sign.kind === "not-retried" &&
    siblings.find(({ faults: [{ fault }], passed, gotThrough }) => fault.course === "passes" && passed && gotThrough);
  if (!survived) return sign;
  const headline = sign.headline.replace(/\.$/, `, though it is when ${survived.faults[0].form.words}.`);
  return { ...regraded(sign, { kind: "uneven-retry" }), headline };
}
