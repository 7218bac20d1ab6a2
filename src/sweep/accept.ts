// The accept file: the ids of trials whose bugs are known, one a line, with comments after a #.
import { METHODS } from "node:http";
import { nearest, show } from "../rules/schema/issue.ts";
import { FAULT_NAMES } from "./faults/list.ts";
import { isInconclusive, showsBug, type TrialResult } from "./trials/result.ts";

export interface AcceptLine {
  text: string;
  /** None on a blank line or a comment. */
  id?: string;
}

/** A line of the file is no trial's id. */
export class BadAcceptLine extends Error {}

const HEADING = "# Bugs that chaos-edge sweep knows of, and does not count: one trial's id a line.";

export function parseAccepted(text: string): AcceptLine[] {
  const lines = text.trim() === "" ? [] : text.trimEnd().split(/\r\n?|\n/);
  return lines.map((line, i) => {
    const written = line.replace(/(^|\s)#.*/s, "").trim().split(/\s+/).join(" ");
    try {
      return { text: line, id: written ? written.split(" + ").map(readInjection).join(" + ") : undefined };
    } catch (error) {
      throw new BadAcceptLine(`${i + 1}: ${(error as Error).message}`);
    }
  });
}

function readInjection(text: string): string {
  const words = text.split(" ");
  const owner = words.splice(0, words[1]?.[0] === "/" ? 0 : 1);
  const [method = "", ...rest] = words;
  const [, fault, call = ""] = /^(.*?)(?:@1|(@[1-9]\d*))?$/.exec(rest.pop()?.toLowerCase() ?? "")!;
  if (!METHODS.includes(method.toUpperCase()) || rest[0]?.[0] !== "/" || rest.length > 2) {
    throw new Error(`expected a trial's id, such as POST /orders lost-answer; received ${show(text)}`);
  }
  if (!(FAULT_NAMES as string[]).includes(fault)) {
    const guess = nearest(fault, FAULT_NAMES);
    throw new Error(
      `${show(fault)} is not a fault. ${
        guess ? `Did you mean ${guess}?` : `Expected one of ${FAULT_NAMES.join(", ")}`
      }`,
    );
  }
  return [...owner, method.toUpperCase(), ...rest, fault + call].join(" ");
}

/** The accepted ids whose trials ran, met their fault and showed nothing. */
export function mendedAmong(lines: readonly AcceptLine[], trials: readonly TrialResult[]): Set<string | undefined> {
  const sound = trials.filter((trial) => trial.signs.length === 0 && !isInconclusive(trial));
  const ids = new Set<string | undefined>(sound.map(({ id }) => id));
  return new Set(lines.map(({ id }) => id).filter((id) => ids.has(id)));
}

/**
 * Adds the trials that would fail this sweep, which if it is `strict` are also those with advice, and drops those that are
 * mended. Comments stay, and so do the ids of trials that did not run.
 */
export function updatedAccepted(
  lines: readonly AcceptLine[],
  trials: readonly TrialResult[],
  { noRetry, strict }: { noRetry: boolean; strict: boolean },
): AcceptLine[] {
  const [mended, isAccepted] = [mendedAmong(lines, trials), acceptorFor(lines, noRetry)];
  const added = trials.filter((trial) => (strict ? trial.signs.length > 0 : showsBug(trial)) && !isAccepted(trial))
    .map(({ id }) => ({ text: id, id }));
  return [...lines.length > 0 ? lines.filter(({ id }) => !mended.has(id)) : [{ text: HEADING }], ...added];
}

export type Acceptor = (trial: TrialResult) => boolean;

/** Tests for a trial that shows something and that the file lists or, with `noRetry`, whose call is only given up at once. */
export function acceptorFor(lines: readonly AcceptLine[], noRetry: boolean): Acceptor {
  const ids = new Set(lines.map(({ id }) => id));
  return ({ id, signs }) => signs.length > 0 && (ids.has(id) || noRetry && signs[0].kind === "not-retried");
}
