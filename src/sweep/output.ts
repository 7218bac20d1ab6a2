import { Collector } from "../net/http/body.ts";

/** At least this much of the end of a command's output is kept. */
const OUTPUT_BYTES = 512 * 1024;

/** How many of an output's last lines every report shows. */
export const CLOSING_LINES = 6;

const ERROR_LINE = /error|fail|exception|panic|not ok|✖/i;

/** A test runner's last lines are only totals, so these are the errors among `newLines` that they leave out. */
export function errorsAmong(newLines: readonly string[], lastLines: readonly string[]): string[] {
  const closing = lastLines.slice(-CLOSING_LINES);
  return newLines.filter((line) => ERROR_LINE.test(line) && !closing.some((last) => last.includes(line))).slice(0, 4);
}

/** An output's lines as they are shown: none empty, and none very long. */
export function linesOf(output: string): string[] {
  return output.split(/[\r\n]/).map((line) => line.slice(0, 300).replaceAll("\t", "  ").trimEnd()).filter(Boolean);
}

/** The end of an output of any length. */
export class Tail {
  readonly #newer = new Collector();
  #older = "";
  #isCut = false;

  add(chunk: Uint8Array): void {
    this.#newer.add(chunk);
    if (this.#newer.size < OUTPUT_BYTES) return;
    this.#isCut = this.#older !== "";
    this.#older = this.#newer.take().toString();
  }

  text(): string {
    return `${this.#isCut ? "[earlier output is left out]\n" : ""}${this.#older}${this.#newer.take()}`;
  }
}
