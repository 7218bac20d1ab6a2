import type { Scenario } from "../lab.ts";
import { wrk } from "../load/wrk.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { newTable } from "../table.ts";

const ROUNDS = 7;

export const passThrough: Scenario = {
  name: "pass-through",
  title: "Pass-through on one core",
  contenders: ["direct", "nginx", "caddy", "deno", "deno-edge", "bun", "bun-edge"],
  quickContenders: ["direct", "caddy", "deno"],
  async run(lab) {
    const table = newTable({
      id: "pass-through",
      title: "No rules, one pinned core",
      columns: { rps: "req/s", cpu: "CPU µs a request", p50: "p50 ms", p99: "p99 ms" },
      compare: "rps",
      chart: "rps",
    });
    const fleet = await lab.warmFleet(table, await nginxUpstream("load"), { pin: "proxy" });
    await lab.interleave(table, fleet, ROUNDS, ({ server }) => wrk(server, { pin: "load" }));
    const method =
      "Each proxy is pinned to one core and warmed up once, all for as long; nginx, the upstream, and `wrk -c50` share the " +
      `other cores, also for \`direct\`. Medians of ${ROUNDS} interleaved rounds of 1 s, with nothing between them.`;
    return { method, tables: [table] };
  },
};
