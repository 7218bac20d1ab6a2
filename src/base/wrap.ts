/** The columns of a terminal. */
export const WIDTH = 80;

/** Breaks text at spaces. The first line starts with `lead`, and the others under its end. */
export function wrapped(text: string, lead = ""): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last === undefined) lines.push(lead + word);
    else if (last.length + 1 + word.length <= WIDTH) lines[lines.length - 1] += ` ${word}`;
    else lines.push(" ".repeat(lead.length) + word);
  }
  return lines;
}
