import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { SIDE_BY_SIDE, SIDE_BY_SIDE_COLUMNS, sideBySide } from "../load/side_by_side.ts";
import { wrk } from "../load/wrk.ts";
import { denoCommand } from "../servers/commands.ts";
import { chaosEdge, type Contender } from "../servers/contenders.ts";
import { startProxy } from "../servers/proxy.ts";
import { NEVER } from "../servers/rules.ts";
import { scratchFile } from "../servers/scratch.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { attempt, newTable } from "../table.ts";

const ROUNDS = 7;

export const overhead: Scenario = {
  name: "overhead",
  title: "The cost of the journal, the verdict and the store",
  ...SUBJECT_ALONE,
  async run(lab) {
    const columns = SIDE_BY_SIDE_COLUMNS;
    const journal = newTable({ id: "journal", title: "The journal on, against off", columns });
    const verdict = newTable({ id: "verdict-cost", title: "The verdict on, against off", columns });
    const store = newTable({ id: "store", title: "A store in a file and no counter, against memory", columns });
    const counter = newTable({
      id: "store-counter",
      title: "A failNth counter in that store, alone on the core",
      columns: { rps: "req/s", cpu: "CPU µs a request", p50: "p50 ms", p99: "p99 ms" },
    });
    const upstream = await nginxUpstream("load");
    const pinned = { pin: "proxy" } as const;

    for (const [table, part] of [[journal, "journal"], [verdict, "verdict"]] as const) {
      await lab.each(table, async ({ name }) => {
        await using off = await startProxy(without(part), upstream, pinned);
        await using on = await startProxy(without("none"), upstream, pinned);
        await lab.warmPair(off, on);
        await lab.repeat(table, name, ROUNDS, () => sideBySide(off, on));
      });
    }

    await lab.each([store, counter], async (contender) => {
      const { name } = contender;
      await using inMemory = await startProxy(contender, upstream, pinned);
      await using inFile = await startProxy(chaosEdge(name, "deno", "--store", scratchFile("kv.db")), upstream, pinned);
      await lab.warmPair(inMemory, inFile);
      await lab.repeat(store, name, ROUNDS, () => sideBySide(inMemory, inFile));
      await attempt(counter, name, async () => {
        await inFile.reload(() => ({ global: [{ failNth: { n: NEVER } }] }));
        await lab.repeat(counter, name, 3, () => wrk(inFile.server, { pin: "load" }));
      });
    });
    const method = `${SIDE_BY_SIDE} No rules; medians of ${ROUNDS} rounds. The counter is measured by the clock.`;
    return { method, tables: [journal, verdict, store, counter] };
  },
};

function without(part: "journal" | "verdict" | "none"): Contender {
  return { name: part, command: ({ config }) => [...denoCommand("bench/servers/switched.ts"), part, config] };
}
