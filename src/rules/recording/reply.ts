// A recorded response as the answer to a request of this run.
import { Buffer, isUtf8 } from "node:buffer";
import { asBuffer } from "../../base/as_buffer.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { endToEnd } from "../../net/http/hop_by_hop.ts";
import { bodyKind, isProtobuf } from "../../net/http/media_type.ts";
import { type Reply, sendsBody } from "../../net/http/message.ts";
import { isMap } from "../schema/respell.ts";
import { replaceWords } from "./fresh.ts";
import { CHECKSUM, type Recorded, type WholeRequest, withoutHeaders } from "./recorded.ts";

/** This run's values, by the recorded ones. */
export interface Renewals {
  readonly words: ReadonlyMap<string, string>;
  readonly callIds: ReadonlyMap<unknown, unknown>;
}

/** What held only for the recorded connection: a browser would follow the first two elsewhere, and for good. */
const OF_ITS_TIME = /^(alt-svc|strict-transport-security|transfer-encoding|x-chaos-.*)$/i;

const steadyHeaders = new WeakMap<Recorded, readonly string[]>();

export function replyOf(
  recorded: Recorded,
  request: WholeRequest,
  renewals: Renewals,
  ended: () => Promise<void>,
): Reply {
  const { status, coded, trailers, stopped, body: original } = recorded.response;
  const headers = new HeaderList(headersOf(recorded));
  const plain = renewed(original, headers, renewals);
  if (renewals.words.size > 0) headers.raw = headers.raw.map((text, i) => i % 2 ? withWords(text, renewals) : text);
  const origin = new HeaderList(request.headers).get("origin");
  if (origin !== undefined) headers.edit("access-control-allow-origin", (allowed) => allowed === "*" ? "*" : origin);
  if (!sendsBody(request.method, status)) return { status, headers, body: null, source: "upstream" };

  const coding = headers.get("content-encoding");
  const staysCoded = coded && plain === original && (accepts(request, coding!) || !accepts(recorded.request, coding!));
  if (coding !== undefined && !staysCoded) headers.delete("content-encoding");
  if (plain !== original || coding !== undefined && !staysCoded) headers.raw = withoutHeaders(headers.raw, CHECKSUM);
  const bytes = staysCoded ? coded : plain;
  const pieces = staysCoded ? undefined : eventsOf(bytes, headers);
  if (!pieces && !stopped && !trailers) {
    // A gRPC call that failed at once is a head and nothing more.
    if (headers.has("grpc-status")) return { status, headers, body: null, source: "upstream" };
    if (headers.get("content-length") !== String(bytes.length)) headers.set("content-length", String(bytes.length));
    return { status, headers, body: bytes, source: "upstream" };
  }
  headers.delete("content-length");
  async function* body(): AsyncGenerator<Uint8Array> {
    yield* (pieces ?? [bytes]).filter(({ length }) => length > 0);
    if (stopped === "left") await ended();
    if (stopped) throw new Error("the recording has no more of this answer");
  }
  return { status, headers, body: body(), source: "upstream", trailers: trailers && (() => trailers) };
}

function headersOf(recorded: Recorded): readonly string[] {
  let raw = steadyHeaders.get(recorded);
  if (!raw) {
    steadyHeaders.set(recorded, raw = withoutHeaders(endToEnd(new HeaderList(recorded.response.headers)), OF_ITS_TIME));
  }
  return raw;
}

function accepts({ headers }: WholeRequest, coding: string): boolean {
  return new HeaderList(headers).get("accept-encoding")?.toLowerCase().includes(coding.toLowerCase()) ?? false;
}

/** Nothing, unless it is a stream of events or lines. */
function eventsOf(bytes: Uint8Array, headers: HeaderList): Uint8Array[] | undefined {
  const kind = bodyKind(headers);
  if (kind !== "sse" && kind !== "ndjson") return undefined;
  const ends = kind === "sse" ? /(?<=\n\r?\n)/ : /(?<=\n)/;
  return asBuffer(bytes).toString("latin1").split(ends).map((event) => Buffer.from(event, "latin1"));
}

/** Gives the same bytes if nothing in them is renewed. */
function renewed(body: Uint8Array, headers: HeaderList, renewals: Renewals): Uint8Array {
  if (renewals.words.size + renewals.callIds.size === 0) return body;
  const isText = isUtf8(body) && !isProtobuf(headers);
  const encoding = isText ? "utf8" : "latin1";
  const recorded = asBuffer(body).toString(encoding);
  let text = withWords(recorded, renewals, !isText);
  if (renewals.callIds.size > 0) {
    const renew = (json: string): string => withCallIds(json, renewals);
    text = bodyKind(headers) === "sse" ? text.replace(/(?<=^data:).*/gm, renew) : renew(text);
  }
  return text === recorded ? body : Buffer.from(text, encoding);
}

/** A binary format has its lengths written in it. */
function withWords(text: string, { words }: Renewals, keepsLength = false): string {
  return replaceWords(text, (word) => {
    const fresh = words.get(word) ?? word;
    return keepsLength && fresh.length !== word.length ? word : fresh;
  });
}

function withCallIds(json: string, { callIds }: Renewals): string {
  try {
    const value: unknown = JSON.parse(json);
    const answers = [value].flat().filter(isMap).filter(({ id }) => callIds.has(id));
    for (const answer of answers) answer.id = callIds.get(answer.id);
    return answers.length > 0 ? JSON.stringify(value) : json;
  } catch {
    return json;
  }
}
