import type { Entry } from "../../src/api.ts";
import { targetOf } from "./kind.ts";

/** What curl sets for itself, and what would send the request to another lane than the URL does. */
const OMITTED = /^(host|connection|keep-alive|content-length|transfer-encoding|expect|x-chaos-lane)$/i;

/** One word to a POSIX shell, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w/:.@-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function headerLines(headers: Entry["requestHeaders"]): [name: string, value: string][] {
  return Object.entries(headers).flatMap(([name, values]) => [values].flat().map((v): [string, string] => [name, v]));
}

/** The journal keeps no bodies or credentials, so the command has neither. */
export function asCurl(entry: Entry, baseUrl: string): string {
  const target = targetOf(entry);
  const words = ["curl -i"];
  if (entry.method === "HEAD") words.push("--head");
  else if (entry.method !== "GET") words.push(`-X ${shellWord(entry.method)}`);
  if (/[[\]{}]/.test(baseUrl + target)) words.push("--globoff");
  if (/\/\.\.?(\/|$)/.test(entry.path)) words.push("--path-as-is");
  // Appended to the base URL, a target with no leading slash could name another host.
  if (target.startsWith("/")) words.push(shellWord(baseUrl + target));
  else words.push(`--request-target ${shellWord(target)}`, shellWord(baseUrl));
  const lines = [words.join(" ")];
  for (const [name, value] of headerLines(entry.requestHeaders)) {
    if (OMITTED.test(name) || value === "[redacted]") continue;
    if (name.toLowerCase() === "accept-encoding") lines.push("--compressed");
    else lines.push(`-H ${shellWord(value ? `${name}: ${value}` : `${name};`)}`);
  }
  return lines.join(" \\\n  ");
}
