/** Undoes percent-encoding, and leaves text that is not validly encoded as it is. */
export function percentDecoded(text: string, decode: (text: string) => string = decodeURIComponent): string {
  if (!text.includes("%")) return text;
  try {
    return decode(text);
  } catch {
    return text;
  }
}
