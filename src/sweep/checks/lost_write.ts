import { isErrorLine } from "../runners/output.ts";
import { type Check, type Hit, sentence, whatRan } from "./check.ts";

/** A write never arrived, and the test passed. */
export const lostWrite: Check = ({ trial, hits, run, baseline }) => {
  const isLost = ({ call: { endpoint }, record }: Hit): boolean =>
    endpoint.write && !record.reachedUpstream && baseline.lostWrite(endpoint, run);
  const lost = run.passed && hits.find(isLost);
  if (!lost) return [];
  const isSaid = baseline.newLinesIn(run).some(isErrorLine);
  const passed = `${whatRan(run).toLowerCase()} passed`;
  return [{
    kind: "lost-write",
    level: isSaid ? "advice" : "bug",
    outcome: "unnoticed",
    record: lost.record,
    isOfSite: false,
    isInTraffic: true,
    headline: sentence(
      trial,
      isSaid ? "is dropped with only a line of output" : "is dropped in silence",
      lost.call.endpoint.id,
    ),
    details: [`The write never reached the upstream, no other took its place, and yet ${passed}.`],
    fix: "Report the failed write or keep it for later, and have a test check that it arrived.",
    onReplay: 'It will say "passed", which is the problem. To check a fix, sweep again.',
  }];
};
