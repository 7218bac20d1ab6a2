import { isJson } from "../../src/base/shared/is_json.ts";
import { fold } from "../../src/base/shared/fold.ts";

export type Values = Record<string, unknown>;

/** A number that a double would round or respell, such as a long id, `1.10` or `007`. The proxy reads its digits. */
export class Numeral {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }
}

export function isValues(value: unknown): value is Values {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Numeral);
}

/** With every digit of its numbers. */
export function asJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asJson)}]`;
  if (isValues(value)) return `{${Object.entries(value).map(([key, item]) => `${asJson(key)}:${asJson(item)}`)}}`;
  if (!(value instanceof Numeral)) return JSON.stringify(value);
  return isJson(value.digits) ? value.digits : JSON.stringify(Number(value.digits));
}

export function sameName(a: string, b: string): boolean {
  return fold(a) === fold(b);
}

export function valueNamed(values: unknown, name: string): unknown {
  return isValues(values) ? Object.entries(values).find(([key]) => sameName(key, name))?.[1] : undefined;
}

export function sameValue(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Whether what two lists share is in another order. A rule's faults run in the order of their keys. */
export function isReordered<Item>(from: Item[], to: Item[]): boolean {
  const [before, after] = [new Set(from), new Set(to)];
  const shared = to.filter((item) => before.has(item));
  return from.filter((item) => after.has(item)).some((item, i) => item !== shared[i]);
}

/** The proxy reads a lone value as a list of one. */
export function asList(value: unknown): unknown[] {
  return [value ?? []].flat();
}

/** A copy with one member set, in its old position, or removed if `value` is undefined. */
export function withMember(values: Values, key: string, value: unknown): Values {
  return Object.fromEntries(Object.entries({ ...values, [key]: value }).filter(([, item]) => item !== undefined));
}
