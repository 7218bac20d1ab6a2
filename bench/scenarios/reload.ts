import { setTimeout as sleep } from "node:timers/promises";
import { PAIR_WARM_UP_S, type Scenario } from "../lab.ts";
import { compareLoads, SIDE_BY_SIDE, SIDE_BY_SIDE_COLUMNS } from "../load/side_by_side.ts";
import { wrk, wrkCountingErrors } from "../load/wrk.ts";
import { type Proxy, startProxy } from "../servers/proxy.ts";
import { manyRoutes, realisticRules } from "../servers/rules.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { addRound, type Figures, newTable } from "../table.ts";

const ROUTE_COUNTS = [100, 1000, 10_000];
const PERIOD_MS = 100;
const ROUNDS = 6;

export const reload: Scenario = {
  name: "reload",
  title: "Reload",
  contenders: ["deno", "bun"],
  quickContenders: ["deno", "bun-edge"],
  rivals: "with-rules",
  async run(lab) {
    const underLoad = newTable({
      id: "reload-under-load",
      title: "Throughput during continuous reloads",
      columns: { ...SIDE_BY_SIDE_COLUMNS, reloads: "Reloads a second", lost: "Requests lost" },
      chart: "kept",
    });
    const time = newTable({
      id: "reload-time",
      title: "Reload time",
      columns: Object.fromEntries(ROUTE_COUNTS.map((n) => [`ms${n}`, `${n.toLocaleString("en")} routes, ms`])),
      compare: "ms1000",
      chart: "ms1000",
    });

    const upstream = await nginxUpstream("load");
    await lab.each(underLoad, async (contender) => {
      await using first = await startProxy(contender, upstream, { rules: realisticRules, pin: "proxy" });
      await using second = await startProxy(contender, upstream, { rules: realisticRules, pin: "proxy" });
      let lost = 0;
      const measure = async ([base, other]: Proxy[], seconds = 1): Promise<Figures> => {
        const { errors, ...figures } = await whileReloading(base, other, seconds);
        lost += errors;
        return figures;
      };
      const pairs = lab.bothWays(first, second);
      for (const pair of lab.size(pairs, [])) await measure(pair, PAIR_WARM_UP_S / 2);
      for (const pair of pairs) await lab.repeat(underLoad, contender.name, ROUNDS / 2, () => measure(pair));
      addRound(underLoad, contender.name, { lost });
      if (lost > 0) throw new Error(`${lost} requests were lost`);
    });

    const fleet: Proxy[] = [];
    await lab.each(time, async (contender) => fleet.push(await startProxy(contender, upstream)));
    for (const count of ROUTE_COUNTS) {
      const rules = manyRoutes(lab.size(count, count / 100));
      const measure = async (proxy: Proxy): Promise<Figures> => ({ [`ms${count}`]: await proxy.reload(rules) });
      await lab.interleave(time, fleet, count > 1000 ? 5 : 11, measure);
    }
    const method = `${SIDE_BY_SIDE} Both run the realistic rule set, and one is sent it again every ${PERIOD_MS} ms; ` +
      `medians of ${ROUNDS} rounds, with the roles swapped halfway, and the sum of lost requests. ` +
      "Reload time is the client's, for a JSON " +
      "`POST /reload` to an idle, unpinned proxy, in interleaved rounds.";
    return { method, tables: [underLoad, time] };
  },
};

async function whileReloading(base: Proxy, other: Proxy, seconds: number): Promise<Figures> {
  const options = { seconds, pin: "load" } as const;
  const reloading = async (): Promise<number> => {
    let reloads = 0;
    for (const end = performance.now() + seconds * 1000; performance.now() < end; reloads++) {
      await Promise.all([other.reload(realisticRules), sleep(PERIOD_MS)]);
    }
    return reloads / seconds;
  };
  const [calm, busy, reloads] = await Promise.all([
    wrk(base.server, options),
    wrkCountingErrors(other.server, options),
    reloading(),
  ]);
  return { ...compareLoads(calm, busy), reloads, errors: busy.errors };
}
