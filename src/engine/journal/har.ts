import { STATUS_CODES } from "node:http";
import type { CapturedBody, Entry, EntryBodies } from "../../base/api.ts";
import type { HeaderObject } from "../../net/http/header_list.ts";
import { VERSION } from "../../base/version.ts";
import { addressOf, type ServiceUrls } from "../../base/shared/address.ts";
import { rounded } from "./entry.ts";

/** How HAR says that a size is not known. */
const UNKNOWN = -1;

/** An entry with its bodies, or without them but with the response's decompressed size. */
export type HarEntry = Entry & Partial<EntryBodies> & { contentBytes?: number };

/** A HAR 1.2 file with these, which `toHarEntries` has made. */
export function toHar(entries: object[]): object {
  return { log: { version: "1.2", creator: { name: "chaos-edge", version: VERSION }, entries } };
}

/** What HAR has no field for stands under `_chaos`. It holds only HTTP. */
export async function* toHarEntries(
  entries: AsyncIterable<HarEntry>,
  proxyUrl: string,
  services: ServiceUrls,
): AsyncGenerator<object> {
  for await (const entry of entries) {
    if (!entry.tcp) yield harEntry(entry, addressOf(entry, proxyUrl, services).baseUrl);
  }
}

function harEntry(entry: HarEntry, baseUrl: string): object {
  const { id, lane, version, host, service, operation, grpcStatus, outcome, reachedUpstream, faults } = entry;
  const { requestHeaders, responseHeaders, requestBody, responseBody, responseBytes, status, websocket } = entry;
  const wait = Math.min(entry.durationMs, (entry.upstreamMs ?? entry.durationMs) + entry.injectedMs);
  const message = (headers: HeaderObject, bytes: number | null): object => ({
    httpVersion: entry.protocol ?? "unknown",
    cookies: [],
    headers: Object.entries(headers).flatMap(([name, values]) => [values].flat().map((value) => ({ name, value }))),
    headersSize: UNKNOWN,
    bodySize: bytes ?? UNKNOWN,
  });
  const isCompressed = responseBytes !== 0 && (responseHeaders["content-encoding"] ?? "identity") !== "identity";
  const size = (isCompressed ? entry.contentBytes : responseBytes) ?? UNKNOWN;
  return {
    startedDateTime: entry.at,
    time: entry.durationMs,
    request: {
      method: entry.method,
      url: baseUrl + entry.path.replace(/^\*$/, "") + (entry.query && `?${entry.query}`),
      queryString: [...new URLSearchParams(entry.query)].map(([name, value]) => ({ name, value })),
      ...message(requestHeaders, entry.bodyHash === null ? null : entry.requestBytes),
      // A request's text has no `encoding` in HAR, and a field of one's own starts with an underscore.
      postData: requestBody
        ? { mimeType: requestHeaders["content-type"] ?? "", ...contentOf(requestBody, "_encoding") }
        : undefined,
    },
    response: {
      // Browsers write 0 for a request that got no response.
      status: status ?? 0,
      statusText: STATUS_CODES[status ?? 0] ?? "",
      content: {
        size,
        compression: isCompressed && size !== UNKNOWN ? size - responseBytes! : undefined,
        mimeType: responseHeaders["content-type"] ?? "",
        ...responseBody && contentOf(responseBody, "encoding"),
      },
      redirectURL: responseHeaders.location ?? "",
      ...message(responseHeaders, responseBytes),
    },
    cache: {},
    timings: { send: 0, wait: rounded(wait), receive: rounded(entry.durationMs - wait) },
    _chaos: { id, lane, version, host, service, operation, grpcStatus, outcome, reachedUpstream, faults, websocket },
  };
}

function contentOf({ text, base64, truncated, note }: CapturedBody, encodingKey: string): object {
  return {
    text: text ?? base64,
    [encodingKey]: base64 === undefined ? undefined : "base64",
    comment: truncated ? `This is not the whole body: ${note ?? "only its start was kept"}` : note,
  };
}
