import type { Catalog } from "../../src/base/api.ts";
import { inWords } from "../parts/format.ts";

type Fault = Catalog["faults"][number];

const FAILS = ["fail", "failRandomly", "failNth", "failFirstN"];

/** What people call a fault, where its name and description do not say it. The likeliest comes first. */
const MEANINGS: [words: string, faults: string[]][] = [
  ["429 too many requests quota", ["rateLimit"]],
  ["error errors status unavailable outage down flaky 4xx 5xx", FAILS],
  ["timeout timeouts time out freeze unresponsive", ["hang", "stall", "latency"]],
  ["delay slow lag jitter", ["latency", "latencyRange", "latencyTail", "throttle"]],
  ["econnreset reset disconnect offline network error", ["dropConnection"]],
  ["malformed invalid garbage partial", ["corrupt", "truncate"]],
  ["bandwidth", ["throttle"]],
  ["breakpoint", ["pause"]],
];

/** The faults that fit every word of a search, the best fit first. */
export function findFaults(faults: Fault[], search: string): Fault[] {
  const terms = search.toLowerCase().match(/\S+/g) ?? [];
  const ranked = faults.map((fault) => ({ fault, rank: terms.reduce((sum, term) => sum + rankOf(fault, term), 0) }));
  return ranked.filter(({ rank }) => rank < Infinity).sort((a, b) => a.rank - b.rank).map(({ fault }) => fault);
}

function rankOf({ name, description }: Fault, term: string): number {
  if (`${name} ${inWords(name)}`.toLowerCase().includes(term)) return 0;
  const meant = MEANINGS.flatMap(([words, names]) => ` ${words}`.includes(` ${term}`) ? names : []);
  const place = [...meant, .../^[45]\d\d?$/.test(term) ? FAILS : []].indexOf(name);
  if (place !== -1) return 1 + place;
  return description.toLowerCase().includes(term) ? 100 : Infinity;
}
