// Takes credentials out of a body by the names that they stand under. A body may be cut off or malformed, so none is
// parsed, each search takes linear time, and all but the credentials stays as it was written.
import type { BodyKind } from "../shared/content_type.ts";
import { redactLines } from "./lines.ts";
import { matchAt } from "./match_at.ts";
import { isSecretName, REDACTED, redactFields, redactUrl, URL_START } from "./redact.ts";

const AFTER_NAME = /\s*:\s*/y;
/** A single quote opens a string only where a value is due: elsewhere it may be an apostrophe. */
const OPENING_QUOTE = /"|(?<=[\w'] ?(?::|=>?) ?)'/g;
/** Before a string: the name of a GraphQL argument, of an XML attribute, or of a member as a script prints it. */
const BARE_NAME = /(?<=([\w.-]{1,100})'? ?(?::|=>?) ?)/y;
/** What names the `value` of a pair, as in {"name": "Cookie", "value": …}: the nearest in the same object or element. */
const PAIR_NAME = /\b(?:name|key)["']? ?[:=] ?["']([^"'\n]{0,100})["']/.source;
const PAIR_NAME_BEFORE = new RegExp(`(?<=${PAIR_NAME}[^{}<>]{0,200}?)`, "iy");
const PAIR_NAME_AFTER = new RegExp(`[^{}<>]{0,200}?${PAIR_NAME}`, "iy");
const PAIR_VALUE = /^values?$/i;
const BARE_VALUE = /[^\s,\]}]*/y;
const WORD = /[^\s"'<>\\]+/g;
const FIELD = /^([\w.%[\]-]+)=[^=]/;
/** These say nothing, and `"token": null` may be the very bug that is being looked for. */
const EMPTY = /^(null|true|false|""|\[\]|\{\}|)$/;

const ELEMENT = /(<(?:[\w.-]+:)?([\w.-]+)(?:\s[^<>]*)?(?<!\/)>)(<!\[CDATA\[[^]*?(?:\]\]>|$)|[^<]+)/g;
const META = /<meta\s[^<>]*/gi;
const META_NAME = /\s(?:name|property|http-equiv)\s*=\s*["']?([\w.:-]+)/i;
const META_CONTENT = /(\scontent\s*=\s*)(?:(")[^"]+|(')[^']+|[^\s"']+)/i;
const PART_NAME = /^content-disposition:[^\r\n]*?[; ]name="?([^";\r\n]*)/im;

/** How many strings deep JSON within JSON is followed. */
const MAX_NESTING = 3;

export function redactBody(text: string, kind: BodyKind, boundary?: string): string {
  if (kind === "multipart" && boundary) {
    return text.split(`--${boundary}`).map(redactPart).join(`--${boundary}`);
  }
  // Clients send JSON as a form, and forms as plain text.
  if (/^\s*</.test(text)) return redactPlain(redactXml(text));
  const isForm = !/^\s*[[{]/.test(text) && (kind === "form" || /^[\w.%[\]-]+=\S*\s*$/.test(text));
  return isForm ? redactFields(text) : redactPlain(text);
}

function redactPlain(text: string, depth = 0): string {
  // A string of one line, such as "token: expired", is more likely a message than a document.
  const open = depth === 0 || text.includes("\n") ? redactLines(text) : text;
  return redactJson(open.replace(META, redactMeta), depth).replace(WORD, redactWord);
}

/** As in <meta name="csrf-token" content="…">. */
function redactMeta(tag: string): string {
  const name = META_NAME.exec(tag)?.[1];
  return name && isSecretName(name, "member") ? tag.replace(META_CONTENT, `$1$2$3${REDACTED}`) : tag;
}

/** An error's message often quotes the URL or the form that it is about. */
function redactWord(word: string): string {
  if (word.startsWith("/") || word.includes("://")) return redactUrl(word);
  const name = FIELD.exec(word)?.[1];
  return name && (word.includes("&") || isSecretName(name)) ? redactFields(word) : word;
}

function redactPart(part: string): string {
  const [head] = part.split("\r\n\r\n", 1);
  const name = PART_NAME.exec(head)?.[1];
  if (name === undefined || head === part || !isSecretName(name, "query")) return redactPlain(part);
  return `${head}\r\n\r\n${REDACTED}\r\n`;
}

function redactXml(text: string): string {
  return text.replace(
    ELEMENT,
    (all, tag, name, value) => isSecretName(name, "member") && value.trim() ? tag + REDACTED : all,
  );
}

/** Also finds JSON within other text, such as the events of a stream. */
function redactJson(text: string, depth = 0): string {
  let [redacted, copied] = ["", 0];
  const replace = (start: number, end: number, value: string): void => {
    redacted += text.slice(copied, start) + (text[start] === "'" ? `'${value}'` : JSON.stringify(value));
    copied = end;
  };
  for (let start = nextQuote(text, 0), end; start !== -1; start = nextQuote(text, end)) {
    if (text[start] === "'") {
      // Any other string is searched as the text around it is.
      const isSecret = followsSecretName(text, start);
      end = isSecret ? stringEnd(text, start) : start + 1;
      // One character is a parser's complaint, as in `Unexpected token: '<'`.
      if (end - start > "'<'".length) replace(start, end, REDACTED);
      continue;
    }
    end = stringEnd(text, start);
    const string = unquoted(text.slice(start, end));
    const colon = lengthAt(AFTER_NAME, text, end);
    if (colon === 0) {
      const clean = string && followsSecretName(text, start) ? REDACTED : redactString(string, depth);
      if (clean !== string) replace(start, end, clean);
    } else if (namesSecret(string, text, end + colon)) {
      const value = end + colon;
      end = valueEnd(text, value);
      if (!EMPTY.test(text.slice(value, end))) replace(value, end, REDACTED);
    }
  }
  return redacted + text.slice(copied);
}

function nextQuote(text: string, from: number): number {
  return matchAt(OPENING_QUOTE, text, from)?.index ?? -1;
}

function followsSecretName(text: string, start: number): boolean {
  const name = matchAt(BARE_NAME, text, start)?.[1];
  return name !== undefined && namesSecret(name, text, start);
}

/** Whether the value at `start`, which stands under `name`, is a credential. */
function namesSecret(name: string, text: string, start: number): boolean {
  if (!PAIR_VALUE.test(name)) return isSecretName(name, "member");
  // Only a string is looked past: to find the end of each of many nested values would take quadratic time.
  const pair = matchAt(PAIR_NAME_BEFORE, text, start) ??
    (isQuote(text[start]) ? matchAt(PAIR_NAME_AFTER, text, stringEnd(text, start)) : null);
  // A name with a space is a title, such as "Cookie dough".
  return pair !== null && !pair[1].includes(" ") && isSecretName(pair[1], /^x-/i.test(pair[1]) ? "header" : "member");
}

/** A string may be a signed URL, a GraphQL query, or JSON itself. */
function redactString(string: string, depth: number): string {
  if (URL_START.test(string) && !/\s/.test(string)) return redactUrl(string);
  return depth < MAX_NESTING && /["'=@\n]/.test(string) ? redactPlain(string, depth + 1) : string;
}

/** Just past the closing quote, or else where the line ends. */
function stringEnd(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === text[start]) return at + 1;
    else if (text[at] === "\n") return at;
  }
  return text.length;
}

function valueEnd(text: string, start: number): number {
  if (isQuote(text[start])) return stringEnd(text, start);
  if (text[start] !== "{" && text[start] !== "[") return start + lengthAt(BARE_VALUE, text, start);
  for (let [at, open] = [start, 0]; at < text.length; at = text[at] === '"' ? stringEnd(text, at) : at + 1) {
    if (text[at] === "{" || text[at] === "[") open++;
    else if ((text[at] === "}" || text[at] === "]") && --open === 0) return at + 1;
  }
  return text.length;
}

/** What a JSON string holds, though it may lack its end or have a bad escape. */
function unquoted(string: string): string {
  return string.replace(/^"|"$/g, "").replace(
    /\\(["\\/bfnrt]|u[\da-fA-F]{4})/g,
    (escape) => JSON.parse(`"${escape}"`),
  );
}

function isQuote(character: string): boolean {
  return character === '"' || character === "'";
}

function lengthAt(sticky: RegExp, text: string, at: number): number {
  return matchAt(sticky, text, at)?.[0].length ?? 0;
}
