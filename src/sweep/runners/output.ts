import { Buffer } from "node:buffer";

/** At least this much of the end of a command's output is kept. */
const OUTPUT_BYTES = 512 * 1024;

/** How many of an output's last lines every report shows. */
export const CLOSING_LINES = 6;

const ERROR_LINE = /error|fail|exception|panic|not ok|✖/i;

/** A runner's banner, or a frame of a stack. */
const SCAFFOLDING = /^[=_⎯─-]{3,}|^(at |File ".*", line \d)/;

/** How an error is printed: its type, and then its message. */
const TYPED_ERROR = /\w*(Error|Exception|panic)\]?: /;

export function isErrorLine(line: string): boolean {
  return ERROR_LINE.test(line);
}

/** A test runner's last lines are only totals, so these are the errors among `newLines` that they leave out. */
export function errorsAmong(newLines: readonly string[], lastLines: readonly string[]): string[] {
  const closing = lastLines.slice(-CLOSING_LINES);
  const errors = newLines.filter((line) => isErrorLine(line) && !SCAFFOLDING.test(line));
  const typed = errors.filter((line) => TYPED_ERROR.test(line));
  return (typed.length > 0 ? typed : errors).filter((line) => !closing.some((last) => last.includes(line))).slice(0, 4);
}

/** An output's lines as they are shown: none empty, and none very long. */
export function linesOf(output: string): string[] {
  // A slice would keep the whole output in memory for as long as the line.
  const copied = (line: string): string => Buffer.from(line).toString();
  return output.split(/[\r\n]/).map((line) => line.slice(0, 300).replaceAll("\t", "  ").trimEnd()).filter(Boolean)
    .map(copied);
}

/** An output's last lines, set off from the words around them. */
export function quoted(output: string): string[] {
  return linesOf(output).slice(-20).map((line) => `  | ${line}`);
}

/** The end of an output of any length. */
export class Tail {
  #older: Uint8Array[] = [];
  #newer: Uint8Array[] = [];
  #size = 0;
  #isCut = false;

  add(chunk: Uint8Array): void {
    this.#newer.push(Buffer.from(chunk));
    if ((this.#size += chunk.length) < OUTPUT_BYTES) return;
    this.#isCut = this.#older.length > 0;
    [this.#older, this.#newer, this.#size] = [this.#newer, [], 0];
  }

  text(): string {
    return `${this.#isCut ? "[earlier output is left out]\n" : ""}${Buffer.concat([...this.#older, ...this.#newer])}`;
  }

  /** Enough for its last few lines. */
  end(): string {
    return this.text().slice(-4096);
  }
}
