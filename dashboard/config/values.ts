export type Values = Record<string, unknown>;

export function isValues(value: unknown): value is Values {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether two names are one to the proxy, which ignores case, `-` and `_`. */
export function sameName(a: string, b: string): boolean {
  const bare = (name: string): string => name.replaceAll(/[_-]/g, "").toLowerCase();
  return bare(a) === bare(b);
}

export function valueNamed(values: unknown, name: string): unknown {
  return isValues(values) ? Object.entries(values).find(([key]) => sameName(key, name))?.[1] : undefined;
}

export function sameValue(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The proxy reads a lone value as a list of one. */
export function asList(value: unknown): unknown[] {
  return [value ?? []].flat();
}

/** A copy with one member set, in its old position, or removed if `value` is undefined. */
export function withMember(values: Values, key: string, value: unknown): Values {
  return Object.fromEntries(Object.entries({ ...values, [key]: value }).filter(([, item]) => item !== undefined));
}
