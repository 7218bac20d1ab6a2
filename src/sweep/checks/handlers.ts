// Whether the app hands a failure on as a value, in a field at which the test's assertion did not look.
import type { Origin } from "../../base/origin.ts";
import { lineOf, type Sources } from "../sources.ts";
import { type Files, signatureAt, statementAt } from "./statements.ts";

/** How far below a call its handler is looked for, and how long that is taken to be. */
const LINES = { toHandler: 15, ofHandler: 8 };

const HANDLER = /\bcatch\b[\s(]*(?:async\b|function\b)?[\s(]*(\w*)|^except\b[^:]*?(?: as (\w+))?:/;
const NEXT_FUNCTION = /^(export |(async )?(def|function) |class |@)/;

/** How a response's body is read. */
export const BODY = /\.(content|text|body|data|json)\b/;

const GIVES_RESPONSE =
  /\) \((\w+ )?\*http\.Response, [\w ]*error\) \{$|-> (requests|httpx)\.Response:$|\): Promise<Response> (\{|=>)/;

/** These look at an error, throw it or log it. What is logged shows when the test runs. */
const OTHER_USE = /^\W*(else )?(if|elif|switch|while)\b|\b(throw|raise|reject|console|print|log\w*|debug)\b/;

/** `sites` led to the call, the innermost first. The outermost handler is the one that made the result. */
export function keepsError(sites: readonly string[], sources: Pick<Sources, "linesFrom">): boolean {
  return sites.flatMap((site) => handlerKeeps(sources.linesFrom(site, LINES.toHandler + LINES.ofHandler)) ?? [])
    .at(-1) ?? false;
}

/** Nothing, if the function has no handler there. */
function handlerKeeps(lines: readonly string[]): boolean | undefined {
  const end = lines.findIndex((line, i) => i > 0 && NEXT_FUNCTION.test(line));
  const own = end === -1 ? lines : lines.slice(0, end);
  const at = own.slice(0, LINES.toHandler).findIndex((line) => HANDLER.test(line));
  if (at === -1) return undefined;
  const { 0: head, 1: inJs, 2: inPython, index } = HANDLER.exec(own[at])!;
  const name = inJs || inPython;
  if (!name) return false;
  const body = [own[at].slice(index + head.length), ...own.slice(at + 1, at + LINES.ofHandler)];
  const use = new RegExp(`(?<![\\w.])${name}\\b`);
  return body.flatMap((line) => line.replace(/(["']).*?\1|(\/\/|#).*/g, "").split(";"))
    .some((statement) => use.test(statement) && !OTHER_USE.test(statement) && !HANDLER.test(statement));
}

/** Whether each function on the way from a call hands the response itself on, with its status. */
export function returnsResponse(sites: readonly string[], sources: Pick<Sources, "linesFrom">): boolean {
  return sites.length > 0 && sites.every((site) => {
    const [call = "", ...rest] = sources.linesFrom(site, LINES.toHandler + LINES.ofHandler);
    if (BODY.test(call)) return false;
    const end = rest.findIndex((line) => NEXT_FUNCTION.test(line));
    const name = /^(?:const |let )?(\w+)\s*(?::[^=]+)?=[^=]/.exec(call)?.[1];
    const isReturned = new RegExp(`^return (await )?([\\w.]+\\()?${name}\\)?;?$`);
    return call.startsWith("return ") ||
      rest.slice(0, end === -1 ? undefined : end).some((line) => isReturned.test(line));
  });
}

/** Whether the function that the test called is declared to give its client's own response. */
export function isDeclaredToGiveResponse(sites: readonly string[], sources: Files): boolean {
  return sites.length > 0 && GIVES_RESPONSE.test(signatureAt(sites.at(-1)!, sources));
}

const TAKES_CALLBACK = /\b(callback|cb)\b/;
const CALLBACK = /\bfunction\s*\w*\s*\(\s*(\w*)|\(\s*(\w*)[^()]*\)\s*=>|(\w+)\s*=>/;

/** Whether the test gives the app a callback that never looks at its first argument, where Node's callbacks get an error. */
export function ignoresCallbackError(origin: Origin | undefined, sources: Files): boolean {
  const { sites = [], testSite } = origin ?? {};
  const statement = (site: string): string => statementAt(sources.linesOfFile(site), lineOf(site) - 1);
  const entry = sites.at(-1);
  if (!entry || !testSite || !TAKES_CALLBACK.test(signatureAt(entry, sources) + statement(entry))) return false;
  const call = statement(testSite);
  const head = CALLBACK.exec(call);
  if (!head) return false;
  const name = head.slice(1).find(Boolean);
  return !name || !new RegExp(`\\b${name}\\b`).test(call.slice(head.index + head[0].length));
}
