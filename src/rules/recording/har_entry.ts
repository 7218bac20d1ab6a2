// A recording's format: HAR 1.2, and under `_chaos` what HAR has no field for. Every later release must read it, so a
// field is only ever added.
import { Buffer, isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import * as z from "zod";
import { asBuffer } from "../../base/as_buffer.ts";
import { decodedWhole } from "../../net/http/content_coding.ts";
import { HEADER_NAME, HEADER_VALUE, HeaderList } from "../../net/http/header_list.ts";
import { isProtobuf } from "../../net/http/media_type.ts";
import { sendsBody } from "../../net/http/message.ts";
import { originForm } from "../../net/http/request_target.ts";
import { BODY_LIMIT, type Recorded } from "./recorded.ts";

const pairs = z.array(z.object({ name: z.string(), value: z.coerce.string().default("") })).nullish();
const text = z.string().nullish();
const size = z.number().nullish();

const entrySchema = z.object({
  startedDateTime: text,
  request: z.object({
    method: z.string(),
    url: z.string(),
    headers: pairs,
    bodySize: size,
    postData: z.object({ mimeType: text, text, params: pairs, _encoding: text, encoding: text, comment: text })
      .nullish(),
  }),
  response: z.object({
    status: z.number(),
    headers: pairs,
    bodySize: size,
    content: z.object({ mimeType: text, text, encoding: text, size, comment: text }).nullish(),
  }),
  _chaos: z.object({
    basePath: text,
    service: text,
    test: text,
    isFixture: z.boolean().optional(),
    coded: text,
    trailers: pairs,
    stopped: z.enum(["left", "broken"]).optional(),
    flaw: text,
    // The journal's export has these two.
    outcome: text,
    faults: z.array(z.object({ skipped: z.boolean().optional() })).optional(),
  }).optional(),
});

type HarEntry = z.output<typeof entrySchema>;

/** What the journal's export, and Firefox, say of a body of which they kept only the start. */
const CUT_SHORT = /not the whole body|truncated/i;

/** What Firefox says of a body that it did not keep. It then gives no size. */
const LEFT_OUT = /not included/i;

const NO_BYTES = new Uint8Array();

/** Nothing for an entry that is not HTTP, such as a `data:` URL. Throws if it is not HAR. */
export function fromHarEntry(value: unknown): Recorded | undefined {
  const { data: entry, error } = entrySchema.safeParse(value);
  if (!entry) throw new Error(`${error.issues[0].path.join(".") || "it"} is missing or of the wrong type`);
  const { request, response: { status, content, ...response }, _chaos: own = {} } = entry;
  if (!URL.canParse(request.url)) throw new Error("request.url is not a whole URL");
  if (!/^https?:/i.test(request.url)) return undefined;
  const [requestHeaders, headers] = [
    headersOf(request.headers, request.postData),
    headersOf(response.headers, content),
  ];
  const body = bytesOf(content?.text, content?.encoding, headers);
  const url = originForm(request.url.replace(/#.*/s, ""));
  return {
    origin: new URL(request.url).origin,
    request: {
      method: request.method.toUpperCase(),
      url: url.toWellFormed().replace(/[^!-~]+/g, encodeURIComponent),
      headers: requestHeaders,
      body: requestBodyOf(request.postData, requestHeaders),
    },
    response: {
      status,
      headers,
      body,
      coded: own.coded ? Buffer.from(own.coded, "base64") : undefined,
      trailers: own.trailers ? headersOf(own.trailers) : undefined,
      stopped: own.stopped,
    },
    at: Date.parse(entry.startedDateTime ?? "") || undefined,
    basePath: own.basePath ?? undefined,
    service: own.service ?? undefined,
    test: own.test ?? undefined,
    isFixture: own.isFixture,
    flaw: own.flaw ?? flawOf(entry),
  };
}

function flawOf({ request, response: { status, content, bodySize }, _chaos: own }: HarEntry): string | undefined {
  if (status === 0) return "it got no answer (status 0)";
  if (status === 101) return "it is a WebSocket, whose messages are not replayed";
  if (!Number.isInteger(status) || status < 200 || status > 999) return `its status is ${status}`;
  if (own?.outcome && own.outcome !== "forwarded" || own?.faults?.some(({ skipped }) => !skipped)) {
    return "its answer is not the upstream's own: a fault or a failure came between";
  }
  if (CUT_SHORT.test(content?.comment ?? "")) return "the file has only the start of its answer's body";
  const hadBody = (content?.size ?? 0) > 0 || (content?.size ?? -1) < 0 && (bodySize ?? 0) > 0 ||
    LEFT_OUT.test(content?.comment ?? "");
  // A browser keeps no body of a redirect, and no client needs one.
  const needsBody = sendsBody(request.method, status) && (status < 300 || status >= 400);
  if (hadBody && needsBody && !content?.text) return "its answer's body was left out of the file; save it with content";
  const { postData } = request;
  const isLeftOut = (request.bodySize ?? 0) > 0 && !postData?.text && !postData?.params?.length;
  if (isLeftOut || CUT_SHORT.test(postData?.comment ?? "")) return "its request's body is not whole in the file";
}

/** Without HTTP/2's pseudo-headers. Some tools join the lines of one name with newlines. */
function headersOf(list: z.output<typeof pairs>, body?: { mimeType?: string | null } | null): string[] {
  const raw = (list ?? []).filter(({ name }) => HEADER_NAME.test(name)).flatMap(({ name, value }) =>
    value.split(/\r?\n/).map((line) => HEADER_VALUE.test(line) ? line : Buffer.from(line).toString("latin1"))
      .filter((line) => HEADER_VALUE.test(line)).flatMap((line) => [name, line])
  );
  const type = body?.mimeType ?? "";
  const lacksType = /^[!-~]+\/[ -~]+$/.test(type) && !new HeaderList(raw).has("content-type");
  return lacksType ? [...raw, "content-type", type] : raw;
}

function requestBodyOf(data: HarEntry["request"]["postData"], headers: readonly string[]): Uint8Array {
  if (data?.text || !data?.params) return bytesOf(data?.text, data?._encoding ?? data?.encoding, headers);
  return Buffer.from(new URLSearchParams(data.params.map(({ name, value }) => [name, value])).toString());
}

/** HAR has bodies decompressed, but some tools write the bytes as they came. Text is Unicode, whatever it was sent as. */
function bytesOf(text: HarEntry["startedDateTime"], encoding: typeof text, raw: readonly string[]): Uint8Array {
  if (!text) return NO_BYTES;
  const headers = new HeaderList(raw);
  if (encoding !== "base64") {
    const isLatin1 = /charset="?(iso-8859-1|latin-?1)\b/i.test(headers.get("content-type") ?? "");
    return Buffer.from(text, isLatin1 ? "latin1" : "utf8");
  }
  const bytes = Buffer.from(text, "base64");
  const decoded = decodedWhole(headers, bytes, BODY_LIMIT);
  return typeof decoded === "string" || decoded.length === 0 ? bytes : decoded;
}

export function toHarEntry({ origin, request, response, at = 0, ...own }: Recorded): object {
  const { status, body, coded, trailers, stopped } = response;
  const message = (headers: readonly string[], bodySize: number): object => (
    { httpVersion: "HTTP/1.1", cookies: [], headers: pairsOf(headers), headersSize: -1, bodySize }
  );
  return {
    startedDateTime: new Date(at).toISOString(),
    time: 0,
    request: {
      method: request.method,
      url: origin + request.url,
      queryString: pairsOf([...new URLSearchParams(/\?.*/s.exec(request.url)?.[0])].flat()),
      ...message(request.headers, request.body.length),
      postData: request.body.length > 0 ? contentOf(request.body, request.headers, "_encoding") : undefined,
    },
    response: {
      status,
      statusText: STATUS_CODES[status] ?? "",
      ...message(response.headers, (coded ?? body).length),
      content: { size: body.length, ...contentOf(body, response.headers, "encoding") },
      redirectURL: new HeaderList(response.headers).get("location") ?? "",
    },
    cache: {},
    timings: { send: 0, wait: 0, receive: 0 },
    _chaos: {
      ...own,
      coded: coded && asBuffer(coded).toString("base64"),
      trailers: trailers && pairsOf(trailers),
      stopped,
    },
  };
}

function pairsOf(raw: readonly string[]): object[] {
  return [...new HeaderList(raw)].map(([name, value]) => ({ name, value }));
}

function contentOf(body: Uint8Array, raw: readonly string[], encodingKey: string): object {
  const headers = new HeaderList(raw);
  const mimeType = headers.get("content-type") ?? "";
  const isText = isUtf8(body) && !isProtobuf(headers) && !/charset=(?!"?utf-?8)/i.test(mimeType);
  return {
    mimeType,
    text: asBuffer(body).toString(isText ? "utf8" : "base64"),
    ...!isText && { [encodingKey]: "base64" },
  };
}
