import { Buffer } from "node:buffer";
import { BodyWatcher } from "../../src/rules/calls/body_watcher.ts";
import { describeCall } from "../../src/rules/calls/call.ts";
import { HeaderList } from "../../src/net/http/header_list.ts";
import { parseFields, queryOf } from "../../src/net/http/request_target.ts";
import { compileVerdict } from "../../src/rules/rule_set/verdict_rules.ts";

/** What the verdict makes of a request. */
export function describe(
  { method = "POST", url = "/x", headers = {}, json, form, body, pieces = 1 << 16, verdict = {} },
) {
  const type = json ? "application/json" : form ? "application/x-www-form-urlencoded" : undefined;
  const list = HeaderList.from(Object.entries({ ...type && { "content-type": type }, ...headers }));
  const bytes = Buffer.from(body ?? form ?? (typeof json === "string" ? json : JSON.stringify(json)) ?? "");
  const watcher = bytes.length > 0 ? new BodyWatcher(list) : null;
  for (let at = 0; at < bytes.length; at += pieces) watcher.add(bytes.subarray(at, at + pieces));
  watcher?.end();
  const head = { method, url, query: parseFields(queryOf(url)), headers: list };
  return describeCall({ ...head, addressee: { site: { host: "api.test" } } }, watcher, 0, compileVerdict(verdict));
}

export const rpc = (method, id = 1) => ({ jsonrpc: "2.0", method, id });
export const amz = (target, json = {}) => ({ json, headers: { "x-amz-target": target } });
