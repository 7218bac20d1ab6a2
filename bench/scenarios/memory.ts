import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { wrk } from "../load/wrk.ts";
import { startProxy } from "../servers/proxy.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { partMedians, percentChange } from "../statistics.ts";
import { addRound, newTable } from "../table.ts";

const PARTS = 5;

export const memory: Scenario = {
  name: "memory",
  title: "Memory over a million requests",
  ...SUBJECT_ALONE,
  async run(lab) {
    const parts = Array.from({ length: PARTS }, (_, part) => [`part${part}`, `Part ${part + 1}`]);
    const table = newTable({
      id: "memory",
      title: "RSS in MiB",
      columns: { requests: "Requests", idle: "At start", ...Object.fromEntries(parts), drift: "Drift %" },
    });
    const upstream = await nginxUpstream();
    await lab.each(table, async (contender) => {
      const { server } = await startProxy(contender, upstream);
      const idle = server.rssMiB();
      const series: number[] = [];
      let requests = 0;
      while (requests < lab.size(1_000_000, 1)) {
        requests += (await wrk(server, { connections: 100 })).requests;
        series.push(server.rssMiB());
      }
      const rss = partMedians(series, PARTS);
      const byPart = Object.fromEntries(rss.map((value, part) => [`part${part}`, value]));
      addRound(table, contender.name, { requests, idle, ...byPart, drift: percentChange(rss[1], rss.at(-1)!) });
    });
    const method = "Cycles of 1 s of `wrk -c100`, each on new connections, with RSS read after each. The table has " +
      `the median of each of ${PARTS} equal parts. The first is the warm-up; drift is from the second to the last.`;
    return { method, tables: [table] };
  },
};
