// The accept file: the ids of known bugs, one a line, with comments after a #. A trial's id stands for all that it shows.
import { METHODS } from "node:http";
import { nearest, show } from "../rules/schema/issue.ts";
import { KINDS } from "./kinds.ts";
import { fileOf } from "./sources.ts";
import { isInconclusive, type TrialResult } from "./trials/result.ts";
import type { Shown } from "./trials/shown.ts";
import { TCP } from "../base/shared/tcp_url.ts";

export interface AcceptLine {
  text: string;
  /** None on a blank line or a comment. */
  id?: string;
}

/** A line of the file is no id. */
export class BadAcceptLine extends Error {}

const HEADING = "# Bugs that chaos-edge sweep knows of, and does not count: one id a line.";

const COMMENT = /(^|\s+)#.*/s;

/** `faults` are the names that a trial's id may hold. */
export function parseAccepted(text: string, faults: readonly string[]): AcceptLine[] {
  const lines = text.trim() === "" ? [] : text.trimEnd().split(/\r\n?|\n/);
  return lines.map((line, i) => {
    const written = line.replace(COMMENT, "").trim().split(/\s+/).join(" ");
    try {
      return { text: line, id: written ? readId(written, faults) : undefined };
    } catch (error) {
      throw new BadAcceptLine(`${i + 1}: ${(error as Error).message}`);
    }
  });
}

function readId(text: string, faults: readonly string[]): string {
  const [first, ...rest] = text.split(" ");
  const isBugs = rest.length > 0 && isKind(first.toLowerCase());
  const withMethod = (word: string, i: number): string => rest[i + 1]?.[0] === "/" ? word.toUpperCase() : word;
  if (isBugs) return [first.toLowerCase(), ...rest.map(withMethod)].join(" ");
  const endsInFault = faults.includes(rest.at(-1)?.toLowerCase().replace(/@\d+$/, "") ?? "");
  const kind = !endsInFault && rest[0]?.[0] !== "/" && nearest(first, KINDS);
  if (kind && kind !== first) throw new Error(`${show(first)} is not a kind of bug. Did you mean ${kind}?`);
  return text.split(" + ").map((part) => readInjection(part, faults)).join(" + ");
}

function isKind(word: string): boolean {
  return KINDS.some((kind) => kind === word);
}

function readInjection(text: string, faults: readonly string[]): string {
  const words = text.split(" ");
  if (words.length === 3 && words[0] === TCP && faults.includes(words[2].replace(/@\d+$/, ""))) return text;
  const owner = words.splice(0, words[1]?.[0] === "/" ? 0 : 1);
  const [method = "", ...rest] = words;
  const [, fault, call = ""] = /^(.*?)(?:@1|(@[1-9]\d*))?$/.exec(rest.pop()?.toLowerCase() ?? "")!;
  if (!METHODS.includes(method.toUpperCase()) || rest[0]?.[0] !== "/" || rest.length > 2) {
    throw new Error(`expected a bug's id from a report, such as duplicate-write POST /orders; received ${show(text)}`);
  }
  if (!faults.includes(fault)) {
    const guess = nearest(fault, faults);
    throw new Error(
      `${show(fault)} is not a fault. ${guess ? `Did you mean ${guess}?` : `Expected one of ${faults.join(", ")}`}`,
    );
  }
  return [...owner, method.toUpperCase(), ...rest, fault + call].join(" ");
}

export type Acceptor = (sign: Shown) => boolean;

/** Tests for the signs that the file lists, or that a listed one of `trials` shows. `noRetry` adds calls that are given up. */
export function acceptorFor(lines: readonly AcceptLine[], noRetry: boolean, trials: readonly TrialResult[]): Acceptor {
  const listed = new Set(lines.map(({ id }) => id));
  const ids = new Set([...listed, ...trials.filter(({ id }) => listed.has(id)).flatMap(idsShownBy)]);
  return ({ id, siteId, kind }) =>
    ids.has(id) || ids.has(siteId) || noRetry && (kind === "not-retried" || kind === "uneven-retry");
}

function idsShownBy({ signs }: TrialResult): string[] {
  return signs.map(({ id }) => id);
}

/** The listed ids that this sweep shows to be gone. A bug's id is among them only if the sweep `isWhole`. */
export function mendedAmong(lines: readonly AcceptLine[], trials: readonly TrialResult[], isWhole: boolean): string[] {
  const byId = new Map(trials.map((trial) => [trial.id, trial]));
  const shown = new Set(trials.flatMap(({ signs }) => signs.flatMap(({ id, siteId }) => [id, siteId])));
  const inDoubt = trials.filter(isInconclusive).flatMap(({ faults }) =>
    faults.flatMap(({ call }) => [call.endpoint.id, ...call.sites.map(fileOf)])
  );
  return lines.flatMap(({ id }) => id ?? []).filter((id) => {
    const trial = byId.get(id);
    if (trial) return trial.signs.length === 0 && !isInconclusive(trial);
    return isWhole && isKind(id.split(" ")[0]) && !shown.has(id) && !inDoubt.some((name) => id.includes(name));
  });
}

interface Update {
  noRetry: boolean;
  strict: boolean;
  isWhole: boolean;
}

/**
 * Adds what would fail this sweep, which if it is `strict` is also the advice, and drops what is mended. A trial's id gives
 * way to those of what it shows. Comments stay, and so does what this sweep could not judge.
 */
export function updatedAccepted(
  lines: readonly AcceptLine[],
  trials: readonly TrialResult[],
  { noRetry, strict, isWhole }: Update,
): AcceptLine[] {
  const mended = new Set(mendedAmong(lines, trials, isWhole));
  const written = new Set(lines.map(({ id }) => id));
  const linesFor = (ids: readonly string[], comment = ""): AcceptLine[] =>
    ids.filter((id) => written.size < written.add(id).size).map((id) => ({ text: id + comment, id }));
  const kept = lines.filter(({ id }) => !mended.has(id!)).flatMap((line) => {
    const trial = trials.find(({ id, signs }) => id === line.id && signs.length > 0);
    const comment = COMMENT.exec(line.text)?.[0];
    const rewritten = trial ? linesFor(idsShownBy(trial), comment) : [line];
    return rewritten.length === 0 && comment ? [{ text: comment.trim() }] : rewritten;
  });
  const isAccepted = acceptorFor(kept, noRetry, trials);
  const counting = trials.flatMap(({ signs }) => signs).filter((sign) =>
    (strict || sign.level === "bug") && !isAccepted(sign)
  );
  return [...lines.length > 0 ? kept : [{ text: HEADING }], ...linesFor(counting.map(({ id }) => id))];
}
