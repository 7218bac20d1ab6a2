// Tells the places that make a call apart. Where one helper makes the calls, its own line is the same for all of them.
import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Endpoint } from "./endpoints.ts";

export function sitesOf({ origin }: TrafficRecord): readonly string[] {
  return origin?.sites ?? [];
}

/** The lines that lead to an endpoint, as a tree whose root has the innermost ones. */
interface Lines {
  callers: Map<string, Lines>;
  /** Whether two ways up from here part, at once or later. */
  forks: boolean;
}

export class Callers {
  readonly #trees = new Map<Endpoint, Lines>();
  /** For each line, an endpoint that it leads to, or `null` if it leads to several. */
  readonly #leadsTo = new Map<string, Endpoint | null>();

  add(endpoint: Endpoint, sites: readonly string[]): void {
    const path = [this.#treeOf(endpoint)];
    for (const site of sites) {
      const { callers } = path.at(-1)!;
      if (!callers.has(site)) callers.set(site, { callers: new Map(), forks: false });
      if (callers.size > 1) { for (const lines of path) lines.forks = true; }
      path.push(callers.get(site)!);
      this.#leadsTo.set(site, this.#leadsTo.has(site) && this.#leadsTo.get(site) !== endpoint ? null : endpoint);
    }
  }

  /**
   * As many of a call's lines as tell its caller from the others: up to where their ways first part, and on through any
   * helper that other endpoints' calls pass too. Whatever calls that caller is not told apart, or every way through the
   * app would be tried.
   */
  keyOf(endpoint: Endpoint, sites: readonly string[]): readonly string[] {
    let lines = this.#treeOf(endpoint).callers.get(sites[0]);
    let [length, hasParted] = [1, false];
    while (lines?.forks && length < sites.length) {
      if (hasParted && this.#leadsTo.get(sites[length - 1]) !== null) break;
      hasParted ||= lines.callers.size > 1;
      lines = lines.callers.get(sites[length++]);
    }
    return sites.slice(0, length);
  }

  #treeOf(endpoint: Endpoint): Lines {
    if (!this.#trees.has(endpoint)) this.#trees.set(endpoint, { callers: new Map(), forks: false });
    return this.#trees.get(endpoint)!;
  }
}
