import type { Scenario } from "../lab.ts";
import { wrk } from "../load/wrk.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { newTable } from "../table.ts";

const ROUNDS = 7;

/** A runtime that has sat idle has shrunk its heap and dropped compiled code, so each turn starts unmeasured. */
const LEAD_IN_S = 2;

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
    await lab.interleave(table, fleet, ROUNDS, async ({ server, contender }) => {
      for (let s = 0; s < lab.size(contender.isNative ? 0 : LEAD_IN_S, 0); s++) await wrk(server, { pin: "load" });
      return await wrk(server, { pin: "load" });
    });
    const method = "Each proxy is pinned to one core and warmed up; nginx, the upstream, and `wrk -c50` share the " +
      `other cores, also for \`direct\`. Medians of ${ROUNDS} interleaved rounds of 1 s, each after ${LEAD_IN_S} s of unmeasured load for a JavaScript proxy.`;
    return { method, tables: [table] };
  },
};
