import { linesOf } from "../runners/output.ts";
import { type Check, sentence } from "./check.ts";

/** The user's own rule held before the trial, and does not after it. */
export const brokenCheck: Check = ({ trial, hits, run: { check } }) => {
  if (check?.holds !== false) return [];
  const { record, call } = hits.at(-1)!;
  const said = linesOf(check.output).slice(-3).join(" ");
  return [{
    kind: "broken-check",
    level: "bug",
    outcome: "finding",
    record,
    cause: "caller",
    proof: "traffic",
    headline: sentence(trial, "breaks --check", call.endpoint.id),
    details: [`The check holds after a run with no fault, and not after this one.${said && ` It said: ${said}`}`],
    fix: "When this call fails, undo or finish what came before it.",
    onReplay: "Run the check after it.",
  }];
};
