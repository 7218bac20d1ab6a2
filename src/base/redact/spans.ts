// Finds credentials in text by what stands around them. The text is anybody's, so each search takes linear time.
import { matchAt } from "./match_at.ts";
import { isSecretName } from "./redact.ts";

export type Span = [start: number, end: number];

/** `name=`, `name: `, `"name" => `, and `\"name\":` as in JSON within JSON. */
const NAME = /(?<![\w-])([\w-]+)(?:\\{0,7}["'])?(?: {0,40}(:|=>)[ \t]*| {1,40}= +|=)/g;
const OPENING_QUOTE = /b?(\\{0,7})(["'`])/y;
const SCHEME = /(?:Bearer|Basic|Token) +/iy;
const WORD = /[^\s&"',;]*/y;
const LIST = /\[[^\]\r\n]*\]?/y;
const REST_OF_LINE = /[^\r\n]*/y;

/** What comes before a header in a dump, or before a key in YAML. */
const LINE_START = /(?<=(?:^|[\r\n])[ \t<>*-]{0,40})/y;

/** A password may hold a bare `@`, or else a bare `/` unless it could be a port. A token may stand in for the user. */
const URL_PASSWORD = /(:\/\/[^\s:/"[]{0,256}:)([^\s/"]+|(?!\d+\/)[^\s@"]{1,256})@/g;
const URL_TOKEN = /((?:https?|nats|rediss?):\/\/)([^\s:/?#"@]+)(?::(?:x-oauth-basic)?)?@/gi;

/** The values that are named like credentials. */
export function* namedSecrets(text: string): Generator<Span> {
  let end = 0;
  for (const { 0: lead, 1: name, 2: separator, index } of text.matchAll(NAME)) {
    if (index < end || !isSecretName(name)) continue;
    // What follows "TokenError:" is a message.
    const ownsLine = separator === ":" && !/(Error|Exception)$/.test(name) &&
      (/^(set-)?cookie$|authorization$/i.test(name) && lead[name.length] === ":" || !!matchAt(LINE_START, text, index));
    const span = valueAt(text, index + lead.length, ownsLine);
    end = span[1];
    yield span;
  }
}

/** The credentials in URLs, as in `postgres://user:password@host`. */
export function* urlSecrets(text: string): Generator<Span> {
  if (!text.includes("@")) return;
  for (const pattern of [URL_PASSWORD, URL_TOKEN]) {
    for (const { 1: lead, 2: secret, index } of text.matchAll(pattern)) {
      yield [index + lead.length, index + lead.length + secret.length];
    }
  }
}

function valueAt(text: string, at: number, ownsLine: boolean): Span {
  const opening = matchAt(OPENING_QUOTE, text, at);
  let start = at + (opening?.[0].length ?? 0);
  start += matchAt(SCHEME, text, start)?.[0].length ?? 0;
  if (opening) return [start, closingQuote(text, start, opening[2], opening[1].length)];
  const value = matchAt(LIST, text, start) ?? matchAt(ownsLine ? REST_OF_LINE : WORD, text, start)!;
  return [start, start + value[0].length];
}

/** Where a quoted value ends, or else its line. `escapes` is how many backslashes its opening quote had. */
function closingQuote(text: string, start: number, quote: string, escapes: number): number {
  let at = start;
  for (let backslashes = 0; at < text.length && text[at] !== "\n" && text[at] !== "\r"; at++) {
    if (text[at] === quote && backslashes % (2 * escapes + 2) === escapes) return at - escapes;
    backslashes = text[at] === "\\" ? backslashes + 1 : 0;
  }
  return at;
}
