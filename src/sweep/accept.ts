// The accept file: the ids of trials whose problems are known, one a line, with comments after a #.
import { METHODS } from "node:http";
import { nearest, show } from "../rules/schema/issue.ts";
import { FAULT_NAMES } from "./faults.ts";
import { isInconclusive, isUnretried, type TrialResult } from "./result.ts";

export interface AcceptLine {
  text: string;
  /** None on a blank line or a comment. */
  id?: string;
}

/** A line of the file is no trial's id. */
export class BadAcceptLine extends Error {}

const HEADING = "# Problems that chaos-edge sweep knows of, and does not count: one trial's id a line.";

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

/** The accepted ids whose trials ran, met their fault and had no problem. */
export function mendedAmong(lines: readonly AcceptLine[], trials: readonly TrialResult[]): Set<string | undefined> {
  const sound = trials.filter((trial) => !trial.problem && !isInconclusive(trial));
  const ids = new Set<string | undefined>(sound.map(({ id }) => id));
  return new Set(lines.map(({ id }) => id).filter((id) => ids.has(id)));
}

/** Adds today's problems and drops those that are mended. Comments stay, and so do the ids of trials that did not run. */
export function updatedAccepted(
  lines: readonly AcceptLine[],
  trials: readonly TrialResult[],
  noRetry: boolean,
): AcceptLine[] {
  const [mended, isAccepted] = [mendedAmong(lines, trials), acceptorFor(lines, noRetry)];
  const added = trials.filter((trial) => trial.problem && !isAccepted(trial)).map(({ id }) => ({ text: id, id }));
  return [...lines.length > 0 ? lines.filter(({ id }) => !mended.has(id)) : [{ text: HEADING }], ...added];
}

export type Acceptor = (trial: TrialResult) => boolean;

/** Tests for a problem that the file lists or, with `noRetry`, that is only a call given up at once. */
export function acceptorFor(lines: readonly AcceptLine[], noRetry: boolean): Acceptor {
  const ids = new Set(lines.map(({ id }) => id));
  return (trial) => trial.problem && (ids.has(trial.id) || noRetry && isUnretried(trial));
}

export function withAccepted(trial: TrialResult, isAccepted: Acceptor): TrialResult {
  return isAccepted(trial) ? { ...trial, problem: false, accepted: true } : trial;
}
