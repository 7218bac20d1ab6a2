// What a recording's file holds in place of credentials. A request is matched with it by being redacted in the same way.
import { Buffer, isUtf8 } from "node:buffer";
import process from "node:process";
import { asBuffer } from "../../base/as_buffer.ts";
import { redactBody } from "../../base/redact/body.ts";
import { secretsIn } from "../../base/redact/output.ts";
import { isDistinctive, PATH_TOKEN } from "../../base/redact/path_tokens.ts";
import { REDACTED, redactHeaders, redactUrl } from "../../base/redact/redact.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { bodyKind, boundary, isProtobuf } from "../../net/http/media_type.ts";
import { digestOf } from "./fresh.ts";
import { CHECKSUM, type Recorded, type WholeRequest, withoutHeaders } from "./recorded.ts";

let inEnvironment: string[] | undefined;

export function redactedRequest(request: WholeRequest): WholeRequest {
  const { method, url, headers, body } = request;
  const secrets = secretsOf(request, []);
  const [, path, query] = /^([^?]*)(.*)$/s.exec(hidden(redactUrl(url), secrets))!;
  return {
    method,
    // An object's id looks like a token too, and its digest still tells one from another.
    url: path.replace(PATH_TOKEN, (token) => `redacted-${digestOf(token)}`) + query,
    headers: redactedHeaders(headers, secrets),
    body: redactedBody(body, headers, secrets),
  };
}

export function redacted(recorded: Recorded): Recorded {
  const { request, response, test } = recorded;
  const secrets = secretsOf(request, response.headers);
  const body = redactedBody(response.body, response.headers, secrets);
  const isSame = body === response.body;
  return {
    ...recorded,
    test: test && hidden(test, secrets),
    basePath: recorded.basePath && redactedRequest({ ...request, url: recorded.basePath }).url,
    request: redactedRequest(request),
    response: {
      ...response,
      headers: redactedHeaders(isSame ? response.headers : withoutHeaders(response.headers, CHECKSUM), secrets),
      trailers: response.trailers && redactedHeaders(response.trailers, secrets),
      body,
      coded: isSame ? response.coded : undefined,
    },
  };
}

/** The longest first, since one may hold another. A number, as in a cookie, would be found among the API's data. */
function secretsOf({ url, headers }: WholeRequest, responseHeaders: readonly string[]): string[] {
  inEnvironment ??= [...secretsIn([], process.env)];
  return [...inEnvironment, ...secretsIn([{ url, requestHeaders: headers, responseHeaders }], {})]
    .filter((secret) => isDistinctive(secret) && /\D/.test(secret)).sort((a, b) => b.length - a.length);
}

function hidden(text: string, secrets: readonly string[], mask = (_: string): string => REDACTED): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, mask), text);
}

/** A cookie keeps its name and its attributes, so that a client still takes it. */
function redactedHeaders(raw: readonly string[], secrets: readonly string[]): string[] {
  return redactHeaders(raw).map((text, i) => {
    if (i % 2 === 0) return text;
    const isCookie = /^set-cookie$/i.test(raw[i - 1]) && /^[^=;]+=/.test(raw[i]);
    return isCookie ? raw[i].replace(/=[^;]*/, (value) => value === "=" ? value : "=redacted") : hidden(text, secrets);
  });
}

/** Gives the same bytes if it holds none. In a binary body, a credential leaves stars of its own length. */
function redactedBody(body: Uint8Array, raw: readonly string[], secrets: readonly string[]): Uint8Array {
  if (body.length === 0) return body;
  const headers = new HeaderList(raw);
  const kind = bodyKind(headers);
  const encoding = isUtf8(body) && !isProtobuf(headers) ? "utf8" : "latin1";
  const text = asBuffer(body).toString(encoding);
  const clean = isProtobuf(headers) || kind === "binary" && encoding === "latin1"
    ? hidden(text, secrets, (secret) => "*".repeat(secret.length))
    : hidden(redactBody(text, kind, boundary(headers)), secrets);
  return clean === text ? body : Buffer.from(clean, encoding);
}
