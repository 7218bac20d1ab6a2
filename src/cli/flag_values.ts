// The kinds of value that a flag takes. Each turns what was typed into a value, or refuses it.
import { commaList } from "../base/comma_list.ts";
import { isHostPattern } from "../rules/schema/host_pattern.ts";
import { readBoolean, READERS } from "../rules/schema/spellings.ts";
import { MAX_TIME_MS } from "../rules/schema/values.ts";

/** What was given for one flag, on the command line or else in its environment twin. */
export interface Given {
  all: string[];
  /** It wins, where a flag takes one value. */
  last?: string;
  refuse(expected: string, received?: string): never;
}

export type Reader<T> = (given: Given) => T;

/** For a flag with one value. `parse` gives undefined for text that is not as `expected`. */
function single<T>(expected: string, parse: (text: string) => T | undefined): Reader<T | undefined> {
  return ({ last, refuse }) => last === undefined ? undefined : parse(last) ?? refuse(expected);
}

export function withDefault<T>(read: Reader<T | undefined>, fallback: T): Reader<T> {
  return (given) => read(given) ?? fallback;
}

export const text: Reader<string | undefined> = ({ last }) => last;

export const texts: Reader<string[]> = ({ all }) => all;

export const on: Reader<boolean> = ({ last = "0", refuse }) => {
  const read = last === "0" ? false : last === "1" ? true : readBoolean(last);
  return typeof read === "boolean" ? read : refuse("true or false");
};

export const off: Reader<boolean> = (given) => !on(given);

export function whole(min: number, max: number): Reader<number | undefined> {
  return single(`a whole number from ${min} to ${max}`, (text) => isWhole(text, min, max) ? Number(text) : undefined);
}

export const time = single("a time with its unit, such as 30s or 5m", (text) => {
  // Few would mean 30 ms by 30.
  const ms = /^[\d.\s]+$/.test(text) && Number(text) < 1000 ? undefined : READERS.time(text);
  return typeof ms === "number" && ms > 0 && ms <= MAX_TIME_MS ? ms : undefined;
});

export function oneOf<const T extends string>(...known: T[]): Reader<T | undefined> {
  return single(known.join(" or "), (text) => known.find((name) => name === text));
}

export function someOf(known: readonly string[], aliases?: Map<string, string>): Reader<string[]> {
  return ({ all, refuse }) => {
    const chosen = itemsOf(all, (item) => aliases?.get(item) ?? item);
    for (const item of chosen) if (!known.includes(item)) refuse(`one of ${known.join(", ")}`, item);
    return chosen;
  };
}

export const hostPatterns: Reader<string[]> = ({ all, refuse }) => {
  const hosts = itemsOf(all, (host) => String(READERS.host(host)));
  for (const host of hosts) {
    if (!isHostPattern(host)) refuse('a host with no path, such as api.example.com or "*.example.com"', host);
  }
  return hosts;
};

/** An IPv6 address may have its brackets. */
export const address: Reader<string | undefined> = ({ last }) => last?.replace(/^\[(.*)\]$/, "$1");

/** A number only where YAML would read the same digits as one, so that a seed means the same in both. */
export const seed: Reader<string | number | undefined> = ({ last }) =>
  last !== undefined && /^(0|-?[1-9]\d{0,14})$/.test(last) ? Number(last) : last;

/** git would take a leading dash for an option of its own. */
export const gitRef = single("a git ref, such as origin/main", (text) => text.startsWith("-") ? undefined : text);

export const shard = single("I/N with I from 1 to N, such as 2/4", (text) => {
  const [index, count] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  return index >= 1 && index <= count ? { index, count } : undefined;
});

export function isWhole(text: string, min: number, max: number): boolean {
  return /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max;
}

function itemsOf(lists: string[], normalize: (item: string) => string): string[] {
  return [...new Set(commaList(lists.join(",")).map(normalize))];
}
