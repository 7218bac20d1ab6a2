import type { Sign } from "../checks/check.ts";
import { ADVICE_KINDS, type Kind } from "../kinds.ts";
import { sitesOf } from "../plan/callers.ts";
import type { Calls } from "../plan/calls.ts";
import type { Endpoint, Endpoints } from "../plan/endpoints.ts";
import { fileOf, type Sources } from "../sources.ts";

/** What a client's settings decide, for all its calls. */
const BY_SETTINGS: readonly Kind[] = ["hang", "long-timeout", "no-backoff", "ignored-retry-after"];

/** A call on a client that an object holds, such as `self.session.get(`. A local variable may be another one each time. */
const HELD_CLIENT = /\b((?:\w+\.)+#?\w*(?:session|client))\.\w+(?:<.*>)?\(/i;

/** What is kept of a sign. */
export interface Shown extends Omit<Sign, "record" | "cause"> {
  /** Equal for the signs of one cause, and the same after edits that move lines: `hang in app/http.py ~3f2a1c`. */
  id: string;
  /** Its id if the cause turns out to be in what it shares with others: the line that makes the call, or its `client`. */
  siteId: string;
  /** The SDK, or the object in its file, whose settings may mend it. */
  client?: string;
  endpoint: string;
  /** The lines that led to the call, innermost first. */
  sites: readonly string[];
  /** The line that is at fault, if that is not the call's. */
  errorSite?: string;
  /** Whether it is void if the app turns out to hand its responses to its caller as they are. */
  isProvisional?: boolean;
}

export interface Names {
  endpoints: Endpoints;
  calls: Pick<Calls, "callerOf">;
  sources: Sources;
}

/** `aimedAt` stands for a request of no known endpoint. */
export function shownOf(
  { record, cause, ...sign }: Sign,
  aimedAt: Endpoint,
  { endpoints, calls, sources }: Names,
): Shown {
  const { id: endpoint } = endpoints.of(record) ?? aimedAt;
  const { testSite } = record.origin ?? {};
  const sites = sitesOf(record).length > 0 || !testSite ? sitesOf(record) : [testSite];
  const named = (...words: string[]): string => [labelOf(sign), ...words].join(" ");
  const place = (lines: readonly string[]): string[] =>
    lines.length === 0 ? [] : ["in", fileOf(lines[0]).replace(/\s+#?/g, "_"), `~${sources.fingerprint(lines)}`];
  const ofSite = sites.length > 0 ? named(...place(sites.slice(0, 1))) : named(endpoint);
  const id = cause === "site"
    ? ofSite
    : cause === "caller" || cause === "screen"
    ? named(endpoint, ...place(sitesOf(record).length > 0 ? calls.callerOf(record) : sites))
    : "sdk" in cause
    ? named("by", cause.sdk)
    : "whole" in cause
    ? named(cause.whole)
    : named(...place([cause.site]));
  const shownAt = typeof cause === "object" && "site" in cause ? cause.site : sign.errorSite;
  const errorSite = shownAt === sites[0] ? undefined : shownAt;
  const isSetting = cause === "site" && sign.proof === "traffic" && BY_SETTINGS.includes(sign.kind);
  const sdk = isSetting ? record.origin?.sdk : undefined;
  const held = isSetting && !sdk && sign.kind === "hang" && sitesOf(record).length > 0
    ? HELD_CLIENT.exec(sources.lineAt(sites[0]))?.[1]
    : undefined;
  const siteId = sdk
    ? named("by", sdk)
    : held
    ? named("by", held, ...place(sites).slice(0, 2))
    : cause === "caller"
    ? ofSite
    : id;
  return { ...sign, id, siteId, client: sdk ?? held, endpoint, sites, errorSite };
}

/** The same sign as another kind or at another level, which its ids follow. */
export function regraded(sign: Shown, grade: Partial<Pick<Sign, "kind" | "level">>): Shown {
  const label = labelOf({ ...sign, ...grade });
  const [id, siteId] = [sign.id, sign.siteId].map((name) => label + name.slice(labelOf(sign).length));
  return { ...sign, ...grade, id, siteId };
}

/** Accepting weak evidence of a kind does not accept a bug of that kind. */
function labelOf({ kind, level }: Pick<Sign, "kind" | "level">): string {
  return level === "advice" && !ADVICE_KINDS.some((one) => one === kind) ? `${kind} (advice)` : kind;
}
