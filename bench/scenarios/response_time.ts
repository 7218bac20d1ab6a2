import type { Scenario } from "../lab.ts";
import { hey } from "../load/hey.ts";
import { caddyUpstream } from "../servers/upstreams.ts";
import { quantile } from "../statistics.ts";
import { addRound, newTable } from "../table.ts";

const CONNECTIONS = [10, 25, 50];
const PERCENTILES = [1, 25, 50, 75, 99];
const ROUNDS = 5;

export const responseTime: Scenario = {
  name: "response-time",
  title: "Response time",
  contenders: ["direct", "caddy", "deno", "bun"],
  quickContenders: ["direct", "deno"],
  async run(lab) {
    const columns = Object.fromEntries(PERCENTILES.map((rank) => [`p${rank}`, `p${rank} ms`]));
    const tables = CONNECTIONS.map((count) =>
      newTable({ id: `response-time-${count}`, title: `${count} connections`, columns, compare: "p50", chart: "box" })
    );
    const requests = lab.size(1000, 100);
    const fleet = await lab.warmFleet(tables, await caddyUpstream());
    for (const [index, table] of tables.entries()) {
      const times = new Map<string, number[]>();
      await lab.interleave(table, fleet, ROUNDS, async ({ server, contender: { name } }) => {
        const { timesMs } = await hey(server, requests, CONNECTIONS[index]);
        times.set(name, [...times.get(name) ?? [], ...timesMs]);
        return {};
      });
      for (const [name, all] of times) {
        addRound(table, name, Object.fromEntries(PERCENTILES.map((rank) => [`p${rank}`, quantile(all, rank / 100)])));
      }
    }
    const method = `Warm proxies in front of Caddy, nothing pinned. Each box pools ${ROUNDS} interleaved runs of ` +
      `\`hey -n ${requests}\`, which reports to 0.1 ms.`;
    return { method, tables };
  },
};
