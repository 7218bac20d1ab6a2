import { statusMeant } from "../../base/shared/grpc_status.ts";
import { type Check, recordsAfter, sentence } from "./check.ts";
import { isAccepted } from "./writes.ts";

/** The write was done, and the app says that it was not. To report a lost answer as that is honest, and not this. */
export const falseFailure: Check = ({ trial, hits, run }) => {
  const hit = hits.at(-1)!;
  const { record, call } = hit;
  const refusal = recordsAfter(hit, run).find((one) =>
    one.callId === record.callId && one.outcome === "forwarded" && statusMeant(one)! >= 400 && statusMeant(one)! < 500
  );
  if (run.passed || !isAccepted(record) || !refusal) return [];
  return [{
    kind: "false-failure",
    level: "advice",
    outcome: "failed",
    record,
    cause: "site",
    proof: "traffic",
    headline: sentence(trial, "is done, and reported as refused,", call.endpoint.id),
    details: [`The first attempt got through, so the upstream refused the retry with a ${statusMeant(refusal)}.`],
    fix: "When a retry is refused because its work is already done, take that for success.",
  }];
};
