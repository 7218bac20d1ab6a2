// Tells the ids in a path from its fixed parts.

/** Ids that are made anew for each thing, and often for each run. */
const GENERATED = [
  // A UUID, a hash, a ULID, and a time in seconds or finer.
  String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`,
  String.raw`(?=[a-fA-F]*\d)[\da-fA-F]{16,}`,
  String.raw`[0-7][\dA-HJKMNP-TV-Z]{25}`,
  String.raw`1\d{9,18}`,
  // A random token such as `3MtwBwLkdIwHu7ix28a3tqPa`, in which letters follow digits twice.
  String.raw`(?=(?:[A-Za-z]*\d+[A-Za-z]){2})[A-Za-z\d]{14,}`,
].join("|");

const YEAR = String.raw`(?:19|20)\d\d`;
const COLON = "(?:[:.-]|%3[Aa])?";
const ZONE = String.raw`(?:[Zz]|(?:[+-]|%2[Bb])\d\d(?:${COLON}\d\d)?)`;
const TIME = String.raw`(?:[Tt_+-]|%20)\d\d(?:${COLON}\d\d){0,2}(?:[.,]\d{1,9})?${ZONE}?`;
const DAY = String.raw`(?:${YEAR}(?:[-_.]\d\d?[-_.]\d\d?|[01]\d[0-3]\d)|\d\d?[-_.]\d\d?[-_.]${YEAR})`;

/** A day with or without a time, a month, a week or a quarter. */
const DATE = String.raw`(?:${DAY}(?:${TIME})?|${YEAR}-(?:[01]\d|W[0-5]\d|Q[1-4]))`;
const DATES = String.raw`${DATE}(?:(?:\.\.|--?|[_,])${DATE})?`;

/** A number, a generated id, a date or a range of dates, also after a prefix, as in `cus_NffrFeUfNV2Hib`. */
const IS_ID = new RegExp(
  String.raw`^(?:\d+|(?:[a-z]{2,12}[_-])?(?:${GENERATED}|${DATES})|[a-z]{2,12}_(?:\d+|(?=\w*[A-Z])[A-Za-z\d]{14,}))$`,
);

/** What APIs name their versions by, as in /2/tweets, /2015-03-31/functions and /admin/api/2024-01/orders. */
const IS_VERSION = /^(?:\d{1,2}|\d{4}-\d\d(?:-\d\d)?)$/;
const HOLDS_GENERATED = new RegExp(String.raw`(?<![A-Za-z\d])(?:${GENERATED})(?![A-Za-z\d])`);

/** Longer text is not looked at. */
const MAX_LENGTH = 256;

/** Stands for a segment's id, and keeps what follows it: `:id`, `:id.json`, `:id:cancel`. */
export interface IdSegment {
  suffix: string;
  /** Whether it stands for all the rest of the path, as an object's key with slashes in it does. */
  isRest?: boolean;
}

export type Segment = string | IdSegment;

/** Splits off an extension or a custom method, as in `7.json` and `7:cancel`. */
export function splitSuffix(segment: string): [stem: string, suffix: string] {
  const suffix = /(?<=.)[.:][A-Za-z]\w{0,40}$/.exec(segment.slice(-MAX_LENGTH))?.[0] ?? "";
  return [segment.slice(0, segment.length - suffix.length), suffix];
}

/** A path's segments, with those that look like ids marked. */
export function segmentsOf(path: string): Segment[] {
  return path.split("/").slice(1).map((segment, i, all) => {
    const [stem, suffix] = splitSuffix(segment);
    const isVersion = IS_VERSION.test(segment) && i < all.length - 1 && (i === 0 || all[i - 1] === "api");
    return !isVersion && stem.length <= MAX_LENGTH && IS_ID.test(stem) ? { suffix } : segment;
  });
}

/** For people: every id is `:id`, or `*id` if it is the rest of the path. */
export function templateOf(segments: readonly Segment[]): string {
  return `/${segments.map((part) => typeof part === "string" ? part : `${signOf(part)}id${part.suffix}`).join("/")}`;
}

/** For a config: parameters have names of their own, and what a pattern would misread is escaped. */
export function patternOf(segments: readonly Segment[]): string {
  const escaped = (text: string): string => text.replace(/[{}()[\]+?!:*\\]/g, "\\$&");
  let ids = 0;
  const parts = segments.map((segment) =>
    typeof segment === "string"
      ? escaped(segment)
      : `${signOf(segment)}id${++ids > 1 ? ids : ""}${escaped(segment.suffix)}`
  );
  return `/${parts.join("/")}`;
}

function signOf({ isRest }: IdSegment): string {
  return isRest ? "*" : ":";
}

/** Whether a URL holds something that will likely be another in the next run. */
export function holdsGeneratedId(url: string): boolean {
  return url.split(/[/?&=]/, MAX_LENGTH).some((part) => part.length <= MAX_LENGTH && HOLDS_GENERATED.test(part));
}
