// The words of a request that a client makes anew in each run: ids, times, and the ports of its own servers.
import { sha256 } from "../../base/hash.ts";

const UUID = String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`;
const ADDRESS = String.raw`(?:localhost|127\.0\.0\.1):\d{4,5}`;
const DATE = String.raw`\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?)?`;
const EPOCH = String.raw`[12]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?`;

const WORD = new RegExp(String.raw`(${UUID}|${ADDRESS}|${DATE}|${EPOCH}(?![A-Za-z\d])|[A-Za-z\d]{6,})`, "g");
const TIME = new RegExp(`^(?:${DATE}|${EPOCH})$`);
/** The last two are a ULID, and a long run of hex. */
const ID = new RegExp(String.raw`^(?:${UUID}|${ADDRESS}|0[\dA-HJKMNP-TV-Z]{25}|[\da-f]{16,64})$`);
const MIXED = /^(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d]+$/;

/** How far a time may be from where the clock would put it. */
const SLACK_MS = 15 * 60_000;
const DAY_MS = 24 * 60 * 60_000;

/** Its words stand at the odd places, and what is between them at the even ones. */
export function partsOf(text: string): string[] {
  return text.split(WORD);
}

export function replaceWords(text: string, replace: (word: string) => string): string {
  return text.replace(WORD, replace);
}

/** The same for two texts that differ only in their times and in what is plainly an id. */
export function shapeOf(text: string): string {
  return replaceWords(text, (word) => isTime(word) || ID.test(word) ? "\0" : word);
}

export function isTime(word: string): boolean {
  return TIME.test(word);
}

export function mayBeId(word: string): boolean {
  return /\d/.test(word);
}

/** With `isLenient`, also a short random suffix, which only its place in the same test tells from a name. */
export function areIds(a: string, b: string, isLenient: boolean): boolean {
  if (ID.test(a) && ID.test(b)) return true;
  if (!isLenient || Math.abs(a.length - b.length) > 2) return false;
  return MIXED.test(a) || MIXED.test(b) || /^\d{8,}$/.test(a) && /^\d{8,}$/.test(b);
}

/** Whether a time is as far from now as the recorded one was from its request. Any other is data, such as a booking's. */
export function followsClock(asked: string, recorded: string, recordedAt: number | undefined): boolean {
  const then = momentOf(recorded);
  const drift = momentOf(asked) - Date.now() - (recordedAt === undefined ? 0 : then - recordedAt);
  const isDay = /^\d{4}-\d\d-\d\d($|[T ]00:00:00)/.test(asked);
  if (!isDay) return Math.abs(drift) < SLACK_MS;
  // On the day of the recording, the next day is another question.
  return Math.abs(drift) < DAY_MS && Math.floor(Date.now() / DAY_MS) !== Math.floor((recordedAt ?? 0) / DAY_MS);
}

function momentOf(time: string): number {
  return time.includes("-") ? Date.parse(time.replace(" ", "T")) : Number(time.slice(0, 10)) * 1000;
}

/** Stands for a text. It has no digit, so that it is never taken for an id. */
export function digestOf(text: string): string {
  return sha256(text).slice(0, 20).replace(/\d/g, (digit) => "ghijklmnop"[Number(digit)]);
}
