/** The steps that a key names. One that starts with `/` is a JSON Pointer (RFC 6901); any other is a top-level member. */
export function pointerTokens(key: string): string[] {
  if (key[0] !== "/") return [key];
  return key.slice(1).split("/").map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
}
