/** The items of a list with commas between, trimmed, and without the empty ones. */
export function commaList(text = ""): string[] {
  return text.split(",").map((item) => item.trim()).filter(Boolean);
}
