import { STATUS_CODES } from "node:http";
import type { Entry } from "../api.ts";
import type { HeaderObject } from "../http/header_list.ts";
import { VERSION } from "../base/version.ts";
import { rounded } from "./entry.ts";

/** Entries as HAR 1.2. Bodies are not kept, and what HAR has no field for stands under `_chaos`. */
export function toHar(entries: Entry[], baseUrlOf: (entry: Entry) => string): object {
  const sorted = entries.toSorted((a, b) => a.at.localeCompare(b.at));
  const creator = { name: "chaos-edge", version: VERSION };
  return { log: { version: "1.2", creator, entries: sorted.map((entry) => harEntry(entry, baseUrlOf(entry))) } };
}

function harEntry(entry: Entry, baseUrl: string): object {
  const { id, lane, version, operation, outcome, reachedUpstream, faults, requestHeaders, responseHeaders, status } =
    entry;
  const wait = Math.min(entry.durationMs, (entry.upstreamMs ?? entry.durationMs) + entry.injectedMs);
  const message = (headers: HeaderObject): object => ({
    httpVersion: "HTTP/1.1",
    cookies: [],
    headers: Object.entries(headers).flatMap(([name, values]) => [values].flat().map((value) => ({ name, value }))),
    headersSize: -1,
    bodySize: Number(headers["content-length"] ?? -1),
  });
  return {
    startedDateTime: entry.at,
    time: entry.durationMs,
    request: {
      method: entry.method,
      url: baseUrl + entry.path.replace(/^\*$/, "") + (entry.query && `?${entry.query}`),
      queryString: [...new URLSearchParams(entry.query)].map(([name, value]) => ({ name, value })),
      ...message(requestHeaders),
    },
    response: {
      // Browsers write 0 for a request that got no response.
      status: status ?? 0,
      statusText: STATUS_CODES[status ?? 0] ?? "",
      content: {
        size: Number(responseHeaders["content-length"] ?? 0),
        mimeType: responseHeaders["content-type"] ?? "",
      },
      redirectURL: responseHeaders.location ?? "",
      ...message(responseHeaders),
    },
    cache: {},
    timings: { send: 0, wait: rounded(wait), receive: rounded(entry.durationMs - wait) },
    _chaos: { id, lane, version, operation, outcome, reachedUpstream, faults },
  };
}
