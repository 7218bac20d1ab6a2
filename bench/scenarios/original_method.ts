import type { Scenario } from "../lab.ts";
import { hey } from "../load/hey.ts";
import { type Proxy, startProxy } from "../servers/proxy.ts";
import { caddyUpstream } from "../servers/upstreams.ts";
import { mean, quantile } from "../statistics.ts";
import { addRound, type Figures, newTable } from "../table.ts";

const COLD_ROUNDS = 3;
const WARM_ROUNDS = 9;

export const originalMethod: Scenario = {
  name: "original-method",
  title: "The originals' method",
  contenders: ["direct", "nginx", "caddy", "deno", "deno-edge", "bun", "bun-edge"],
  quickContenders: ["nginx", "deno", "bun-edge"],
  async run(lab) {
    const layout = { columns: { rps: "req/s", mean: "Mean ms", p99: "p99 ms" }, compare: "rps", chart: "rps" };
    const cold = newTable({ id: "original-cold", title: "The first requests of a new process", ...layout });
    const warm = newTable({ id: "original-warm", title: "After a warm-up", ...layout });
    const requests = lab.size(1000, 100);
    const measure = async ({ server }: Proxy): Promise<Figures> => {
      const { rps, timesMs } = await hey(server, requests, 50);
      return { rps, mean: mean(timesMs), p99: quantile(timesMs, 0.99) };
    };

    const upstream = await caddyUpstream();
    for (let round = 0; round < lab.size(COLD_ROUNDS, 1); round++) {
      await lab.each(cold, async (contender) => {
        await using proxy = await startProxy(contender, upstream);
        addRound(cold, contender.name, await measure(proxy));
      });
    }
    await lab.interleave(warm, await lab.warmFleet(warm, upstream), WARM_ROUNDS, measure);
    const method = `Caddy serves a 94-byte body, the load is \`hey -n ${requests} -c 50\`, and nothing is pinned. ` +
      `Cold is the median of ${COLD_ROUNDS} new processes, and warm that of ${WARM_ROUNDS} interleaved runs.`;
    return { method, tables: [cold, warm] };
  },
};
