import { statusMeant } from "../../base/shared/grpc_status.ts";
import { Assertion } from "./assertion.ts";
import { type Check, recordsAfter, sentence, whatRan } from "./check.ts";
import { howItFailed } from "./retry.ts";
import { isAccepted } from "./writes.ts";

/** The call was done, and the app says that it was not. To report a lost answer as just that is honest, and not this. */
export const falseFailure: Check = ({ trial, hits, run, baseline, sources }) => {
  const hit = hits.at(-1)!;
  const { record, call } = hit;
  if (run.passed || !baseline.passes || !hits.every(({ gotThrough }) => gotThrough)) return [];
  const common = { kind: "false-failure", level: "advice", outcome: "failed", record, cause: "site" } as const;
  const refusal = recordsAfter(hit, run).find((one) => one.callId === record.callId && statusMeant(one)! >= 400);
  if (refusal) {
    return !isAccepted(record) || statusMeant(refusal)! >= 500 || baseline.meetsRefusal ? [] : [{
      ...common,
      proof: "traffic",
      headline: sentence(trial, "is done, and reported as refused,", call.endpoint.id),
      details: [`The first attempt got through, so the upstream refused the retry with a ${statusMeant(refusal)}.`],
      fix: "When a retry is refused because its work is already done, take that for success.",
    }];
  }
  return run.error?.isAssertion && new Assertion(run.error, sources).isAboutMock ? [] : [{
    ...common,
    proof: "ending",
    headline: sentence(trial, "fails, despite a retry,", whatRan(run)),
    details: [howItFailed(run)],
    fix: "Check what the failed attempt leaves behind, and that the test allows the time for a retry.",
  }];
};
