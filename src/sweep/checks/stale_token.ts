import { tokenOf } from "../faults/unauthorized.ts";
import { type Check, injectedStatus, recordsAfter, sentence } from "./check.ts";

const JWT = /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/;

/** A token that expires was refused, and the client did not ask for a new one. An API key has no new one to ask for. */
export const staleToken: Check = ({ trial, hits, run, endpoints }) => {
  const hit = hits.find((one) => injectedStatus(one) === 401);
  const token = hit && tokenOf(hit.record);
  if (!token || run.passed) return [];
  const issuer = run.records.find(({ texts, start }) => start < hit.record.start && texts?.response?.includes(token));
  const isRenewed = recordsAfter(hit, run).some((record) =>
    issuer && endpoints.of(record) === endpoints.of(issuer) || (tokenOf(record) ?? token) !== token
  );
  if (isRenewed || !issuer && !JWT.test(token)) return [];
  return [{
    kind: "stale-token",
    level: "advice",
    outcome: "failed",
    record: hit.record,
    cause: "site",
    proof: "traffic",
    headline: sentence(trial, "asks for no new token", hit.call.endpoint.id),
    details: ["A token can expire or be revoked before its time, and this one was kept."],
    fix: "On a 401, forget the token, get a new one, and try the call once more.",
  }];
};
