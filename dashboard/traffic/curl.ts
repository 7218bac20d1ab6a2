import type { CapturedBody, Entry } from "../../src/base/api.ts";
import type { Address } from "../../src/base/shared/address.ts";
import { REDACTED } from "../../src/base/redact/redact.ts";
import { contentTypeIn, targetOf } from "./kind.ts";
import { charsetOf } from "../../src/base/shared/content_type.ts";

/** What curl sets for itself, and what would send the request to another lane than the command names. */
const OMITTED = /^(host|(proxy-)?connection|keep-alive|content-length|transfer-encoding|expect|x-chaos-lane)$/i;

/** What a paste into a terminal or a shell's word would not keep, and more than one argument may hold. */
// deno-lint-ignore no-control-regex -- they are what is looked for
const UNPASTEABLE = /[\x00-\x08\x0b-\x1f\x7f\ufeff]/;
const MAX_ARGUMENT = 30_000;

const BODY_FILE = "body.bin";
export const CA_FILE = "chaos-edge-ca.pem";

export interface Curl {
  command: string;
  /** What the user has to see to before it sends the same request. */
  caveats: string[];
}

/** One word to a POSIX shell, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w/:.@-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function headerLines(headers: Entry["requestHeaders"]): [name: string, value: string][] {
  return Object.entries(headers).flatMap(([name, values]) => [values].flat().map((v): [string, string] => [name, v]));
}

/** `ca` says how the certificate of the proxy's CA can be had. */
export function asCurl(
  entry: Entry,
  body: CapturedBody | null,
  address: Address,
  ca: { url: string; needsToken: boolean },
): Curl {
  const { baseUrl, proxy, laneHeader } = address;
  const target = targetOf(entry);
  const words = ["curl -i"];
  if (entry.method === "HEAD") words.push("--head");
  else if (entry.method !== "GET" || hasBody(entry)) words.push(`-X ${shellWord(entry.method)}`);
  if (entry.protocol === "HTTP/2") words.push(baseUrl.startsWith("https") ? "--http2" : "--http2-prior-knowledge");
  if (/[[\]{}]/.test(baseUrl + target)) words.push("--globoff");
  if (/\/\.\.?(\/|$)/.test(entry.path)) words.push("--path-as-is");
  // Appended to the base URL, a target with no leading slash could name another host.
  if (target.startsWith("/")) words.push(shellWord(baseUrl + target));
  else words.push(`--request-target ${shellWord(target)}`, shellWord(baseUrl));

  const [lines, caveats] = [[words.join(" ")], [] as string[]];
  // Without the empty list, NO_PROXY could send it straight to the real host.
  if (proxy) lines.push(`--proxy ${shellWord(proxy)} --noproxy ''`);
  const needsCa = proxy && baseUrl.startsWith("https");
  if (needsCa) lines.push(`--cacert ${CA_FILE}`);
  const headers = [
    ...headerLines(entry.requestHeaders).filter(([name]) => !OMITTED.test(name)),
    ...laneHeader ? [laneHeader] : [],
  ];
  const isWhole = body !== null && !body.truncated;
  for (const [name, value] of headers) {
    // The body is given decompressed, unless its note says why not.
    if (value === REDACTED || name === "content-encoding" && isWhole && !body.note) continue;
    if (name === "accept-encoding" && value.includes("gzip")) lines.push("--compressed");
    else lines.push(`-H ${shellWord(value ? `${name}: ${value}` : `${name};`)}`);
  }
  const hidden = headers.filter(([, value]) => value === REDACTED).map(([name]) => name);
  if (hidden.length > 0) caveats.push(`It lacks the header${hidden.length > 1 ? "s" : ""} ${hidden.join(", ")}`);

  let pipe = "";
  if (hasBody(entry)) {
    if (!entry.requestHeaders["content-type"]) lines.push("-H content-type:");
    const sentIn = charsetOf(contentTypeIn(entry.requestHeaders));
    if (!isWhole) {
      lines.push(`--data-binary @${BODY_FILE}`);
      caveats.push(`The whole body was not kept, so put it in ${BODY_FILE}`);
    } else if (body.text !== undefined && !/^utf-?8$/.test(sentIn) && utf8(body.text).length !== body.size) {
      pipe = `echo ${toBase64(body.text)} | base64 -d | iconv -f utf-8 -t ${shellWord(sentIn)} |\n`;
      lines.push("--data-binary @-");
    } else if (body.text !== undefined && body.text.length <= MAX_ARGUMENT && !UNPASTEABLE.test(body.text)) {
      lines.push(`--data-raw ${shellWord(body.text)}`);
    } else {
      pipe = `echo ${body.base64 ?? toBase64(body.text!)} | base64 -d |\n`;
      lines.push("--data-binary @-");
    }
  }
  const sent = target + (isWhole ? body.text ?? atob(body.base64!) : "");
  if (sent.includes(REDACTED)) caveats.push(`Fill in what reads ${REDACTED}`);
  if (!needsCa) return { command: pipe + lines.join(" \\\n  "), caveats };
  const token = ca.needsToken ? ' -H "authorization: Bearer $CHAOS_TOKEN"' : "";
  if (token) caveats.push("Set CHAOS_TOKEN, for it to get the CA");
  const getCa = `curl -fsS --noproxy '*'${token} ${shellWord(ca.url)} -o ${CA_FILE} &&\n`;
  return { command: getCa + pipe + lines.join(" \\\n  "), caveats };
}

/** A body that was not read to its end has no hash. */
function hasBody({ requestBytes, bodyHash, requestHeaders }: Entry): boolean {
  return !!requestBytes || bodyHash === null || Number(requestHeaders["content-length"]) > 0;
}

function utf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

function toBase64(text: string): string {
  return btoa(Array.from(utf8(text), (byte) => String.fromCharCode(byte)).join(""));
}
