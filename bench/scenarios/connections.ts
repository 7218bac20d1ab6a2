import type { Scenario } from "../lab.ts";
import { wrk } from "../load/wrk.ts";
import { WORKERS } from "../servers/contenders.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { percentChange } from "../statistics.ts";
import { addRound, newTable } from "../table.ts";

const ROUNDS = 3;

export const connections: Scenario = {
  name: "connections",
  title: "100 connections, kept or closed",
  contenders: ["caddy", "deno", "deno-workers", "bun", "bun-workers"],
  quickContenders: ["deno", "deno-workers", "bun-workers"],
  async run(lab) {
    const columns = {
      rps: "req/s",
      p50: "p50 ms",
      p99: "p99 ms",
      cpu: "CPU µs a request",
      rss: "RSS MiB",
      drift: "RSS drift %",
    };
    const layout = { columns, compare: "rps", chart: "rps" };
    const kept = newTable({ id: "keep-alive", title: "Keep-alive", ...layout });
    const closed = newTable({ id: "connection-close", title: "Connection: close", ...layout });
    const fleet = await lab.warmFleet([kept, closed], await nginxUpstream());
    for (const table of [kept, closed]) {
      await lab.interleave(table, fleet, ROUNDS, async ({ server }) => ({
        ...await wrk(server, { connections: 100, close: table === closed }),
        rss: server.rssMiB(),
      }));
      for (const [name, { rounds: { rss } }] of Object.entries(table.rows)) {
        if (rss) addRound(table, name, { drift: percentChange(rss[0], rss.at(-1)!) });
      }
    }
    const method = `\`wrk -c100\` on warm proxies in front of nginx, nothing pinned; medians of ${ROUNDS} ` +
      "interleaved rounds of 1 s, and drift from the first round to the last. With `--workers`, CPU and RSS add up " +
      `${WORKERS} workers and their supervisor, so shared pages count more than once.`;
    return { method, tables: [kept, closed] };
  },
};
