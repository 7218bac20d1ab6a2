// A library often leaves the time limit to its caller, and its tests give none. Only the source shows that they could have.
import { chosenTimeoutOf } from "../../base/origin.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { sitesOf } from "../plan/callers.ts";
import { lineOf } from "../sources.ts";
import { type Files, signatureAt, statementAt } from "./statements.ts";

const CONSTRUCTOR = /^(def __init__|constructor)\(/;
/** One with a default of its own was meant to apply anyway. */
const LIMIT = /\b\w*(timeout|signal|deadline)\w*\b(?![^,=]*=\s*(?!\s|None|undefined|null|\{))/i;
const PASSES_LIMIT = /\b(timeout|signal)\w*\s*([=:]\s*(?!None|null|undefined|\d)[\w.]+|[,}])|\*\*\w+/i;
/** A parameter that is named for being handed to the HTTP client. */
const CLIENTS_OPTIONS = /[(,{]\s*(http|requests?|fetch|axios)_?(options|opts|config|init|kwargs)\b/i;

/** The line at which the test, or any other caller, could have given this call a time limit. */
export function whereLimitIsTaken(record: TrafficRecord, sources: Files): string | undefined {
  const sites = sitesOf(record);
  if (sites.length === 0 || !record.origin?.testSite || chosenTimeoutOf(record.origin)) return undefined;
  const [entry, files] = [sites.at(-1)!, [...new Set(sites.map((site) => sources.linesOfFile(site)))]];
  const signature = signatureAt(entry, sources);
  const call = statementAt(sources.linesOfFile(sites[0]), lineOf(sites[0]) - 1);
  if (/\.go:\d+$/.test(entry)) {
    const isHandedOn = /\(\s*ctx\b/.test(call) ||
      files.some((lines) => lines.some((line) => line.includes("WithContext(")));
    return signature.includes("context.Context") && isHandedOn && !files.at(-1)!.includes("package main")
      ? entry
      : undefined;
  }
  if (CLIENTS_OPTIONS.test(signature) || LIMIT.test(signature) && PASSES_LIMIT.test(call)) return entry;
  const isTaken = (parameters: string): boolean =>
    LIMIT.test(parameters) || parameters.includes("**") && call.includes("**self.");
  return sites.find((site) => isSettingOfClass(site, sources, files, isTaken));
}

/** Whether the class around a site takes a limit, and is made by none of the files on the way to the call. */
function isSettingOfClass(
  site: string,
  sources: Files,
  files: readonly (readonly string[])[],
  isTaken: (parameters: string) => boolean,
): boolean {
  const lines = sources.linesOfFile(site);
  const at = lines.slice(0, lineOf(site)).findLastIndex((line) => /^(export )?(default )?class \w/.test(line));
  if (at === -1) return false;
  const [name, bases = ""] = /class (\w+)(?:\((.*)\)| extends (\w+))?/.exec(lines[at])!.slice(1).filter(Boolean);
  const takesLimit = (kind: string): boolean => {
    const start = lines.findIndex((line) => new RegExp(`\\bclass ${kind}\\b`).test(line));
    const next = lines.findIndex((line, i) => i > start && (CONSTRUCTOR.test(line) || /^(export )?class /.test(line)));
    return start >= 0 && next >= 0 && CONSTRUCTOR.test(lines[next]) && isTaken(statementAt(lines, next));
  };
  const isMade = new RegExp(`(?<!class )\\b${name}\\(`);
  return [name, ...bases.match(/\w+/g) ?? []].some(takesLimit) &&
    !files.some((own) => codeOf(own).some((line) => isMade.test(line)));
}

/** Without comments and docstrings, which show how to make a class. */
function codeOf(lines: readonly string[]): string[] {
  return lines.join("\n").replace(/"""[^]*?"""/g, "").split("\n").filter((line) => !/^(#|\*|\/\/)/.test(line));
}
