/** The steps that a key names. One that starts with `/` is a JSON Pointer (RFC 6901); any other is a top-level member. */
export function pointerTokens(key: string): string[] {
  if (key[0] !== "/") return [key];
  return key.slice(1).split("/").map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The pointer to a member of what `parent` points to. */
export function pointerTo(parent: string, name: string | number): string {
  return `${parent}/${String(name).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

export function valueAt(root: unknown, key: string): unknown {
  let value = root;
  for (const step of pointerTokens(key)) {
    if (typeof value !== "object" || value === null || !Object.prototype.propertyIsEnumerable.call(value, step)) return;
    value = (value as Record<string, unknown>)[step];
  }
  return value;
}
