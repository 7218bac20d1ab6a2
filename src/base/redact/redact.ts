import { percentDecoded } from "../shared/percent_decoded.ts";

export const REDACTED = "[redacted]";

/** Where a name stands. `code` is a credential in a query but an error's in JSON, and `PASS` is a test's in other text. */
export type Place = "header" | "query" | "member" | "text";

const anyOf = (...patterns: RegExp[]): string => patterns.map(({ source }) => source).join("|");

// A name is tested as its words in lower case, with a space between them, whatever its spelling.
const SECRET = new RegExp(anyOf(
  /authori[sz]ation|cookie|token|secret|signature|credential|pass ?(word|wd|phrase|code)|sess(ion)? ?(id|key)/,
  /(api|access|account|app|application|auth|encryption|license|master|private|signing|subscription) ?key/,
  /\b(pwd|jwt|otp|sig|csrf|xsrf|cvc|cvv|code verifier|saml response)\b/,
));

const ALSO_SECRET: Record<Place, RegExp> = {
  header: /\b(auth|authentication( info)?|pass|assertion|key|session|sid)$/,
  query: /\b(auth|authentication|pass|assertion)$|^(key|code|session|sid)$/,
  member: /\b(auth|authentication|pass|assertion)$/,
  text: /\b(db|user|admin|smtp) pass$/,
};

/** What only sounds like a credential: a place in a list, a count of a model's tokens, a key that opens nothing. */
const HARMLESS = new RegExp(
  anyOf(
    /\b(page|paging|pagination|next|prev|previous|continue|continuation|cursor|sync|idempotency|client request) ?token/,
    /\b(max|min|num|new|total|prompt|completion|input|output|cached|reasoning|budget|audio|prediction) ?tokens/,
    /\b(limit|remaining|reset) tokens|\btokens (limit|remaining|reset|used)/,
    /\b(token (type|count|limit|usage|endpoint)|tokeni[sz]er|allow credentials|csrf (param|header))\b/,
    /\b(idempotency|socket|cache|surrogate|partition|routing) key/,
  ),
  "g",
);

/** Headers whose value holds a URL, though it may not start like one. */
const HOLDS_URL = /^(referer|refresh|link|(content )?location)$/;
export const URL_START = /^(\/|[a-z][a-z\d+]*:\/\/)/i;

/** A password may hold a bare `@`. For NATS and Redis, what stands alone before the host is a secret, and no user. */
const USER_INFO = /(:\/\/)(?:[^\s/?#@:]*:|(?<=(?:nats|rediss?):\/\/))[^\s/?#@]*@(?:[^\s/?#@&]*@)*/g;

/** How many URLs deep within one another a credential is looked for. */
const MAX_NESTING = 4;

/** What an issued token has and a subprotocol's name has not: a JWT's start, a UUID's end, or a long unbroken run. */
const OPAQUE = /\beyJ|-[\da-f]{12}\b|[A-Za-z\d]{24}/;

type Kind = "secret" | "url" | "subprotocols" | "plain";

/** Traffic repeats a few names, so each is judged once. */
const kinds: Partial<Record<Place, Map<string, Kind>>> = {};

function kindOf(name: string, place: Place): Kind {
  const known = kinds[place] ??= new Map();
  let kind = known.get(name);
  if (kind) return kind;
  const words = percentDecoded(name).replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ").toLowerCase()
    .replace(/[^a-z\d]+/g, " ").trim();
  const rest = words.replace(HARMLESS, "-");
  const isSecret = SECRET.test(rest) || ALSO_SECRET[place].test(rest);
  kind = isSecret ? "secret" : HOLDS_URL.test(words) ? "url" : "plain";
  if (words === "sec web socket protocol" || words === "sec websocket protocol") kind = "subprotocols";
  if (known.size >= 1000) known.clear();
  if (name.length <= 100) known.set(name, kind);
  return kind;
}

export function isSecretName(name: string, place: Place = "text"): boolean {
  return kindOf(name, place) === "secret";
}

export function redactUrl(url: string): string {
  const open = url.includes("@") ? url.replace(USER_INFO, `$1${REDACTED}@`) : url;
  const start = open.search(/[?#;]/);
  return start === -1 ? open : open.slice(0, start + 1) + redactFields(open.slice(start + 1));
}

/** A query, or a form's body. */
export function redactFields(fields: string): string {
  return fields.replace(
    /(?<=^|[?#&;])([^=?#&;]*)=([^&]*)/g,
    (pair, name, value) => isSecretName(name, "query") || holdsSecret(value) ? `${name}=${REDACTED}` : pair,
  );
}

/** A value may be a URL itself, as in ?next=/reset?token=…, or a query, or JSON; and a fragment may follow it. */
function holdsSecret(value: string, depth = 1): boolean {
  for (const [, field, member] of value.matchAll(/(?:^|[?#&;])([\w.[\]-]+)=(?!=|$)|"([^"]*)"\s*:/g)) {
    if (field === undefined ? isSecretName(member, "member") : isSecretName(field, "query")) return true;
  }
  if (value.search(USER_INFO) !== -1) return true;
  // One stray % must not hide the rest, so only what is validly encoded is undone.
  const inner = value.replace(/%([2-7][\da-f])/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return inner !== value && depth <= MAX_NESTING && holdsSecret(inner, depth + 1);
}

/** A browser can set no other header on a WebSocket, so tokens go here: `bearer, TOKEN`, `api-key.TOKEN` or alone. */
function redactSubprotocols(list: string): string {
  let followsLabel = false;
  return list.replace(/[^\s,]+/g, (item) => {
    const namesSecret = /bearer/i.test(item) || isSecretName(item, "member");
    const isLabel = namesSecret && /^[a-z_-]{1,30}$/i.test(item);
    const isToken = followsLabel || OPAQUE.test(item) || (namesSecret && !isLabel);
    followsLabel = isLabel;
    return isToken ? REDACTED : item;
  });
}

const REDACTORS = { secret: () => REDACTED, url: redactUrl, subprotocols: redactSubprotocols, plain: redactUrl };

/** Takes and gives names and values, alternating. */
export function redactHeaders(raw: readonly string[]): readonly string[] {
  let copy: string[] | undefined;
  for (let i = 0; i < raw.length; i += 2) {
    const kind = kindOf(raw[i], "header");
    if (kind === "plain" && !URL_START.test(raw[i + 1])) continue;
    (copy ??= raw.slice())[i + 1] = REDACTORS[kind](raw[i + 1]);
  }
  return copy ?? raw;
}
