import type { Scenario } from "../lab.ts";
import { startProxy } from "../servers/proxy.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { addRound, newTable } from "../table.ts";

const ROUNDS = 5;

export const startup: Scenario = {
  name: "startup",
  title: "Start-up",
  contenders: ["nginx", "caddy", "deno", "deno-edge", "bun", "bun-edge"],
  quickContenders: ["deno"],
  async run(lab) {
    const table = newTable({
      id: "startup",
      title: "From start to first response",
      columns: { ms: "Time ms", rss: "RSS MiB" },
      chart: "ms",
    });
    const upstream = await nginxUpstream();
    for (let round = 0; round < lab.size(ROUNDS, 1); round++) {
      await lab.each(table, async (contender) => {
        await using proxy = await startProxy(contender, upstream);
        addRound(table, contender.name, { ms: proxy.server.startMs, rss: proxy.server.rssMiB() });
      });
    }
    const method = "From spawning the process to the end of its first proxied response, with the port tried every " +
      `2 ms; medians of ${ROUNDS} interleaved starts.`;
    return { method, tables: [table] };
  },
};
