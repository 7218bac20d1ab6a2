import { type CallSite, fileAt, isLibrary, isRewritten } from "./stack.ts";

export interface Caller {
  site: CallSite;
  file: string;
  /** Tells its function from all others. A library's frame has none. */
  owner?: string;
}

const MOST_CALLERS = 60;
const AWAITER_LINES = 9;

/** For each file where TypeScript has turned `async` into generators, the line at which its helpers end. */
const helpersEnd = new Map<string, number>();

const isAwaiter = (site?: CallSite) => site?.getFunctionName()?.endsWith("__awaiter");

function callersIn(sites: CallSite[]): Caller[] {
  const callers = sites.flatMap((site, i): Caller[] => {
    const file = fileAt(site);
    if (!file || isRewritten(file)) return [];
    if (isLibrary(file)) return [{ site, file }];
    // Such a function's body is a generator with a frame of its own, and its shell is not in the source map.
    if (isAwaiter(sites[i - 1])) return [];
    const [name, line] = [site.getFunctionName(), site.getEnclosingLineNumber?.()];
    if (isAwaiter(site) && line) helpersEnd.set(file, line + AWAITER_LINES);
    const place = line ? `${line}:${site.getEnclosingColumnNumber()}` : name || site.getLineNumber();
    return [{ site, file, owner: `${file}:${place}` }];
  });
  return callers.filter(({ site, file }) => site.getLineNumber()! >= (helpersEnd.get(file) ?? 0));
}

/**
 * Puts a stack on top of the callers that led to it. A function that is there twice, because it went on after an `await`
 * or called itself to retry, is kept once, at its latest line. So every attempt of a call has the same callers.
 */
export function join(sites: CallSite[], earlier: readonly Caller[]): Caller[] {
  // V8's own frames for `await` leave out each function that returned its promise.
  const isKnown = earlier.some(({ owner }) => owner);
  const all = [...callersIn(isKnown ? sites.filter((site) => !site.isAsync()) : sites), ...earlier];
  const outermost = new Map(all.map(({ owner }, i) => [owner, i]));
  const kept: Caller[] = [];
  for (let i = 0; i < all.length && kept.length < MOST_CALLERS; i++) {
    const { owner } = all[i];
    // Of a library, the function that makes the request and the one that the project called are enough.
    if (owner || i === 0 || all[i + 1]?.owner) kept.push(all[i]);
    if (owner) i = outermost.get(owner)!;
  }
  return kept;
}
