// What a trial cannot show where a mock inside the process is the upstream.
import type { Kind } from "../kinds.ts";
import { type Evidence, recordsAfter, type Sign } from "./check.ts";

const ABOUT_PAUSES: readonly Kind[] = ["no-backoff", "ignored-retry-after", "no-jitter", "too-many-attempts"];
const ABOUT_WAITS: readonly Kind[] = ["hang", "no-timeout", "long-timeout"];
const ABOUT_REPEATS: readonly Kind[] = ["duplicate-write", "changed-retry", ...ABOUT_PAUSES];

/** What is left of some signs, once the test's mock has been allowed for. */
export function despiteMocks(signs: Sign[], evidence: Evidence): Sign[] {
  const isTestsWait = evidence.hits.every((hit) => hit.record.origin?.hasTestsClient && !hit.wasRetried);
  const doubtOf = ({ kind, record }: Sign): string | false => {
    const { site, own } = record.origin?.standIn ?? {};
    if (site) return `The test brings a plain client, at ${site}, and the project's own ${own} may cope with this.`;
    return isTestsWait && ABOUT_WAITS.includes(kind) &&
      "The test brings its own client or transport, so the app's own may have a timeout.";
  };
  return signs.filter((sign) => !mayBeMocks(sign, evidence)).map((sign) => {
    const doubt = doubtOf(sign);
    return doubt ? { ...sign, level: "advice", details: [...sign.details, doubt] } : sign;
  });
}

/** Whether a sign may be the doing of the test's mock or clock, and not the app's. */
function mayBeMocks({ kind, record, proof }: Sign, { run, hits, baseline }: Evidence): boolean {
  // A real server might have answered that call, which may be the app's way out.
  const isOnTheWire = ABOUT_REPEATS.includes(kind) || ABOUT_WAITS.includes(kind) && proof === "traffic";
  if (run.wasRefusedByMock && !isOnTheWire) return true;
  if (run.records.some(({ origin }) => origin?.hasFakeClock)) {
    const waitsForEver = hits.every((hit) => hit.record.origin?.timeoutMs === null && !hit.wasRetried);
    if (ABOUT_PAUSES.includes(kind) || ABOUT_WAITS.includes(kind) && !waitsForEver) return true;
  }
  // The mock took the write before the fault did, so an app that looks for it finds it there.
  return (kind === "lost-write" || kind === "partial-write") && record.origin?.isMocked === true &&
    hits.some((hit) => recordsAfter(hit, run).some((later) => later.effect === "read" && !baseline.calls(later)));
}
