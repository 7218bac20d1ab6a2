import { percentDecoded } from "../http/request_target.ts";

export const REDACTED = "[redacted]";

const SECRET = /authorization|cookie|token|secret|password|signature|apikey/;

/** Headers whose value is a URL, and so may carry credentials in its query. */
const HOLDS_URL = /^(referer|location|contentlocation|link|xoriginal(uri|url)|xforwardeduri)$/;

type Kind = "secret" | "url" | "plain";

/** Traffic repeats a few names, so each is judged once. */
const kinds = new Map<string, Kind>();

function kindOf(name: string): Kind {
  let kind = kinds.get(name);
  if (kind) return kind;
  const bare = percentDecoded(name).toLowerCase().replace(/[^a-z0-9]/g, "");
  kind = SECRET.test(bare) ? "secret" : HOLDS_URL.test(bare) ? "url" : "plain";
  if (kinds.size >= 1000) kinds.clear();
  if (name.length <= 100) kinds.set(name, kind);
  return kind;
}

export function isSecretName(name: string): boolean {
  return kindOf(name) === "secret";
}

export function redactUrl(url: string): string {
  const start = url.search(/[?#]/);
  if (start === -1) return url;
  const query = url.slice(start).replace(/([?#&;])([^=?#&;]*)=([^&]*)/g, (pair, mark, name, value) => {
    if (kindOf(name) === "secret") return `${mark}${name}=${REDACTED}`;
    // A value may be a URL itself, as in ?next=/reset?token=…, and a fragment may follow it.
    const nested = percentDecoded(value).match(/(?<=[?#&;])[^=?#&;]*(?==)/g);
    return nested?.some((inner) => kindOf(inner) === "secret") ? `${mark}${name}=${REDACTED}` : pair;
  });
  return url.slice(0, start) + query;
}

/** Takes and gives names and values, alternating. */
export function redactHeaders(raw: readonly string[]): readonly string[] {
  let copy: string[] | undefined;
  for (let i = 0; i < raw.length; i += 2) {
    const kind = kindOf(raw[i]);
    if (kind !== "plain") (copy ??= raw.slice())[i + 1] = kind === "secret" ? REDACTED : redactUrl(raw[i + 1]);
  }
  return copy ?? raw;
}
