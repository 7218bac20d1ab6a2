// Requests on a written-out timeline, because real waits could not hit the verdict's bounds exactly.
import { hash } from "../../src/base/hash.ts";
import { describeCall } from "../../src/rules/calls/call.ts";
import { HeaderList } from "../../src/net/http/header_list.ts";
import { parseFields, queryOf } from "../../src/net/http/request_target.ts";
import { Journal } from "../../src/engine/journal/journal.ts";
import { compileVerdict } from "../../src/rules/rule_set/verdict_rules.ts";
import { Verdicts } from "../../src/engine/verdict/verdicts.ts";

export const ok = (start, more) => ({
  method: "GET",
  url: "/x",
  bodyHash: "h",
  durationMs: 1,
  waitedMs: 0,
  version: 1,
  connection: 0,
  host: "api.test",
  service: null,
  grpcStatus: null,
  client: 0,
  requestHeaders: [],
  responseHeaders: [],
  results: [],
  start,
  status: 200,
  outcome: "forwarded",
  reachedUpstream: true,
  spoiled: false,
  ...more,
});
export const failed = (start, more) => ok(start, { status: 503, outcome: "injected", reachedUpstream: false, ...more });
export const limited = (start, seconds, more) =>
  failed(start, { status: 429, responseHeaders: ["Retry-After", `${seconds}`], ...more });
export const paid = (start, more) => ok(start, { method: "POST", ...more });
export const lost = (start, more) => paid(start, { status: null, outcome: "dropped", spoiled: true, ...more });
export const key = (value, more) => ({ requestHeaders: ["Idempotency-Key", value], ...more });

/** A lane that takes such requests. */
export function lane(options = {}) {
  const rules = compileVerdict(options);
  const verdicts = new Verdicts({}, () => rules);
  const log = new Journal().open("", "epoch");
  verdicts.follow(log);
  return {
    add(request) {
      const { method, url, requestHeaders, bodyHash, spoiled, host, service, client } = request;
      const head = { method, url, query: parseFields(queryOf(url)), headers: new HeaderList(requestHeaders) };
      const call = describeCall({ ...head, addressee: { site: { host }, service } }, null, client, rules);
      log.add({ unanswered: spoiled, ...request, ...call, callId: bodyHash && hash(bodyHash, call.callId) });
    },
    judge: () => verdicts.judgeOf(log),
    findings: () => verdicts.reported("", verdicts.settle(verdicts.judgeOf(log))),
  };
}

/** The findings on requests, which are given in order of completion as a proxy would. */
export function findings(requests, options) {
  const one = lane(options);
  for (const request of requests.toSorted((a, b) => a.start + a.durationMs - b.start - b.durationMs)) one.add(request);
  return one.findings();
}
