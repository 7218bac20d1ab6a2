import type { EntryDetail } from "../../src/base/api.ts";
import { sameRoute } from "../config/outline.ts";
import { asList, isValues, sameValue, valueNamed, type Values } from "../config/values.ts";
import { openSettingForm } from "../form/setting_form.tsx";
import { fromText } from "../form/text.ts";
import { notice } from "../state/notice.ts";
import { routeFor } from "./route_for.ts";

/** The headers that a client acts on. The others were true of one answer only. */
const KEPT_HEADERS = ["content-type", "location", "link", "retry-after"];

/** Opens the form of stubs with this answer in it, in place of its route's answers under the same conditions. */
export async function stubAnswer(entry: EntryDetail): Promise<void> {
  const { responseBody: body, responseBytes } = entry;
  if (body ? body.truncated || body.text === undefined : responseBytes !== 0) {
    const why = body && !body.truncated ? "is not text" : "was not kept whole";
    notice.value = { text: `Its body ${why}, so it cannot be made a stub. Use --record and replay for it.` };
    return;
  }
  const stub = stubOf(entry);
  await openSettingForm("stubs", (written) => {
    const stubs = isValues(written) ? written : {};
    const route = Object.keys(stubs).find((key) => sameRoute(key, routeFor(entry))) ?? routeFor(entry);
    const others = asList(stubs[route]).filter((other) => !sameValue(valueNamed(other, "when"), stub.when));
    return { ...stubs, [route]: [...others, stub] };
  });
}

function stubOf({ status, responseHeaders, responseBody, service, intercepted, host, operation }: EntryDetail): Values {
  const text = responseBody?.text ?? "";
  const data = fromText({ "x-kind": "data" }, text);
  const isJson = String(responseHeaders["content-type"]).startsWith("application/json") &&
    (isValues(data) || Array.isArray(data));
  const headers = Object.entries(responseHeaders)
    .filter(([name]) => KEPT_HEADERS.includes(name) && !(isJson && name === "content-type"));
  const when = { ...service ? { service } : intercepted && { host }, ...operation && { operation } };
  return {
    status,
    ...text !== "" && { body: isJson ? data : text },
    ...headers.length > 0 && { headers: Object.fromEntries(headers) },
    ...Object.keys(when).length > 0 && { when },
  };
}
