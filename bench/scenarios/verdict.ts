import type { Verdict } from "../../src/base/api.ts";
import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { wrk } from "../load/wrk.ts";
import { startProxy } from "../servers/proxy.ts";
import type { Rules } from "../servers/rules.ts";
import { scratchFile } from "../servers/scratch.ts";
import type { Server } from "../servers/server.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { partMedians, percentChange } from "../statistics.ts";
import { addRound, newTable } from "../table.ts";

const PARTS = 5;

/** Each write is made 20 times, and then another takes its place. */
const WRITES = `local n, run = 0, os.time()
request = function()
  n = n + 1
  return wrk.format("POST", nil, {["Content-Type"] = "application/json"}, '{"order":"' .. run .. "-" .. math.floor(n / 20) .. '"}')
end`;

/** The load generator takes a 200 for a success, and the verdict knows that a corrupted one is not. */
const LOSE_ANSWERS: Rules = () => ({ verdict: { gatherMs: 0 }, global: [{ when: { method: "POST" }, corrupt: {} }] });

export const verdict: Scenario = {
  name: "verdict",
  title: "The verdict when every answer is lost",
  ...SUBJECT_ALONE,
  async run(lab) {
    const table = newTable({
      id: "verdict",
      title: "Time and memory",
      columns: {
        requests: "Requests",
        small: "A verdict after 10,000, ms",
        large: "After 100,000, ms",
        last: "At the end, ms",
        second: "RSS MiB, second fifth",
        fifth: "Last fifth",
        drift: "Drift %",
      },
    });
    const upstream = await nginxUpstream();
    const script = scratchFile("writes.lua", WRITES);
    await lab.each(table, async (contender) => {
      await using proxy = await startProxy(contender, upstream, { rules: LOSE_ANSWERS });
      const { server } = proxy;
      const rss: number[] = [];
      let requests = 0;
      const verdictAfter = async (total: number): Promise<number> => {
        while (requests < lab.size(total, 1)) {
          requests += (await wrk(server, { connections: 4, script })).requests;
          rss.push(server.rssMiB());
        }
        return await timeVerdict(server);
      };
      const [small, large, last] = [await verdictAfter(1e4), await verdictAfter(1e5), await verdictAfter(1e6)];
      const [, second, , , fifth] = partMedians(rss, PARTS);
      addRound(table, contender.name, {
        requests,
        small,
        large,
        last,
        second,
        fifth,
        drift: percentChange(second, fifth),
      });
    });
    const method =
      "Cycles of 1 s of `wrk -c4` post orders whose answers are all corrupted, each order 20 times, so that " +
      "nearly every request is a duplicate write. A verdict is timed at the end of the cycle that passes each count.";
    return { method, tables: [table] };
  },
};

async function timeVerdict({ url }: Server): Promise<number> {
  const start = performance.now();
  const { ok }: Verdict = await (await fetch(`${url}/_chaos/verdict`)).json();
  if (ok) throw new Error("the verdict found nothing");
  return performance.now() - start;
}
