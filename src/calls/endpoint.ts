// Tells the ids in a path from its fixed parts. It imports nothing, so that the dashboard can use it too.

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

/** A number or one of those, also after a prefix, as in `cus_NffrFeUfNV2Hib`. */
const IS_ID = new RegExp(
  String.raw`^(?:\d+|${GENERATED}|[a-z]{2,12}(?:_\d+|[_-](?:${GENERATED})|_(?=\w*[A-Z])[A-Za-z\d]{14,}))$`,
);
const HOLDS_GENERATED = new RegExp(String.raw`(?<![A-Za-z\d])(?:${GENERATED})(?![A-Za-z\d])`);

/** Longer text is not looked at. */
const MAX_LENGTH = 256;

/** Stands for a segment's id, and keeps what follows it: `:id`, `:id.json`, `:id:cancel`. */
export interface IdSegment {
  suffix: string;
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
    // As in /2/tweets and /api/2/users.
    const isVersion = /^\d{1,2}$/.test(segment) && i < all.length - 1 && (i === 0 || all[i - 1] === "api");
    return !isVersion && stem.length <= MAX_LENGTH && IS_ID.test(stem) ? { suffix } : segment;
  });
}

/** For people: every id is `:id`. */
export function templateOf(segments: readonly Segment[]): string {
  return `/${segments.map((segment) => typeof segment === "string" ? segment : `:id${segment.suffix}`).join("/")}`;
}

/** For a config: parameters have names of their own, and what a pattern would misread is escaped. */
export function patternOf(segments: readonly Segment[]): string {
  const escaped = (text: string): string => text.replace(/[{}()[\]+?!:*\\]/g, "\\$&");
  let ids = 0;
  const parts = segments.map((segment) =>
    typeof segment === "string" ? escaped(segment) : `:id${++ids > 1 ? ids : ""}${escaped(segment.suffix)}`
  );
  return `/${parts.join("/")}`;
}

/** Whether a URL holds something that will likely be another in the next run. */
export function holdsGeneratedId(url: string): boolean {
  return url.split(/[/?&=]/, MAX_LENGTH).some((part) => part.length <= MAX_LENGTH && HOLDS_GENERATED.test(part));
}
