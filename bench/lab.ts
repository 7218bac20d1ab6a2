import { sideBySide } from "./load/side_by_side.ts";
import { wrk } from "./load/wrk.ts";
import type { Measurements } from "./results.ts";
import { type Contender, SUBJECT } from "./servers/contenders.ts";
import { type Proxy, type ProxyOptions, startProxy } from "./servers/proxy.ts";
import type { Server } from "./servers/server.ts";
import { addRound, attempt, type Figures, type Table } from "./table.ts";

export interface Scenario {
  name: string;
  title: string;
  /** The standing contenders that it needs. Rivals join them. */
  contenders: readonly string[];
  /** Those of a quick run, which between the scenarios covers every contender. */
  quickContenders: readonly string[];
  /** Leaves out the rivals that take no rules, or all of them. */
  rivals?: "with-rules" | "none";
  /** Whatever it starts is stopped when it ends. */
  run(lab: Lab): Promise<Measurements>;
}

/** For a scenario that has nobody to compare the subject with but itself. */
export const SUBJECT_ALONE = { contenders: [SUBJECT], quickContenders: [SUBJECT], rivals: "none" } as const;

/** A JIT compiler that shares its one core with the load takes this long to settle, and half as long otherwise. */
const PINNED_WARM_UP_S = 7;

/** Each of a pair has half of the core. */
export const PAIR_WARM_UP_S = 2 * PINNED_WARM_UP_S;

/** What the scenarios share: who runs, at what size, and how they take turns. */
export class Lab {
  constructor(readonly contenders: readonly Contender[], readonly quick: boolean) {}

  size<T>(full: T, quick: T): T {
    return this.quick ? quick : full;
  }

  /** Gives each contender one turn. */
  async each(tables: Table | Table[], step: (contender: Contender) => Promise<unknown>): Promise<void> {
    for (const contender of this.contenders) await attempt(tables, contender.name, () => step(contender));
  }

  /** Starts every contender, warms them all up alike, and gives those that work. */
  async warmFleet(tables: Table | Table[], upstream: Server, options: ProxyOptions = {}): Promise<Proxy[]> {
    const fleet: Proxy[] = [];
    await this.each(tables, async (contender) => {
      const proxy = await startProxy(contender, upstream, options);
      const seconds = Math.ceil(PINNED_WARM_UP_S / (options.pin ? 1 : 2));
      // New connections each second also reach a worker that was late to start.
      for (let done = 0; done < this.size(seconds, 0); done++) await wrk(proxy.server, { pin: options.pin && "load" });
      fleet.push(proxy);
    });
    return fleet;
  }

  async warmPair(base: Proxy, other: Proxy): Promise<void> {
    if (!this.quick) await sideBySide(base, other, PAIR_WARM_UP_S);
  }

  /** Two processes of one program can differ by a tenth for life, which cancels if each has both roles. */
  bothWays(first: Proxy, second: Proxy): Proxy[][] {
    return this.size([[first, second], [second, first]], [[first, second]]);
  }

  /** Measures in the order A B C, A B C, so that a slow spell of the machine falls on all alike. */
  async interleave(
    table: Table,
    fleet: readonly Proxy[],
    rounds: number,
    measure: (proxy: Proxy) => Promise<Figures>,
  ): Promise<void> {
    for (let round = 0; round < this.size(rounds, 1); round++) {
      for (const proxy of fleet) {
        const { name } = proxy.contender;
        await attempt(table, name, async () => addRound(table, name, await measure(proxy)));
      }
    }
  }

  /** Measures one row again and again. */
  async repeat(table: Table, name: string, rounds: number, measure: () => Promise<Figures>): Promise<void> {
    for (let round = 0; round < this.size(rounds, 1); round++) addRound(table, name, await measure());
  }
}
