import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { outputOf } from "../servers/child.ts";
import { denoCommand } from "../servers/commands.ts";
import { scratchFile } from "../servers/scratch.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { newTable } from "../table.ts";

export const sweep: Scenario = {
  name: "sweep",
  title: "The sweep's own cost",
  ...SUBJECT_ALONE,
  async run(lab) {
    const table = newTable({
      id: "sweep",
      title: "A command of one curl",
      columns: {
        trials: "Trials",
        alone: "The command alone, ms",
        own: "The sweep's own ms a trial",
        plan: "200 endpoints, to the first result, ms",
      },
    });
    const { url } = await nginxUpstream();
    const config = scratchFile("chaos.yaml", `target: ${url}`);
    /** It passes whatever it meets, so that each trial is one run. */
    const curl = (
      endpoints: number,
      base = "$CHAOS_URL",
    ): string[] => ["sh", "-c", `curl -s --noproxy '*' "${base}/e[1-${endpoints}]x" >/dev/null; true`];
    const timeSweep = async (endpoints: number, ...flags: string[]): Promise<{ ms: number; trials: number }> => {
      const report = scratchFile("report");
      const own = ["sweep", "--config", config, "--report", report, "--faults", "error,reset,lost-answer,cut,outage"];
      const ms = await timed([...denoCommand("src/main.ts"), ...own, ...flags, "--", ...curl(endpoints)]);
      return { ms, trials: JSON.parse(Deno.readTextFileSync(`${report}/report.json`)).trials.length };
    };
    await lab.each(table, async ({ name }) => {
      const endpoints = lab.size(20, 2);
      await lab.repeat(table, name, 3, async () => {
        const alone = await timed(curl(endpoints, url));
        const { ms, trials } = await timeSweep(endpoints);
        return {
          trials,
          alone,
          own: ms / trials - alone,
          plan: (await timeSweep(lab.size(200, 2), "--budget", "1ms")).ms,
        };
      });
    });
    const method =
      "A trial's own cost is the whole sweep's time, with start-up, clean runs and reports, over its trials, " +
      "less the command's time with no proxy. The last column is a whole sweep that stops after one trial. Medians of 3.";
    return { method, tables: [table] };
  },
};

async function timed(command: string[]): Promise<number> {
  const start = performance.now();
  await outputOf(command);
  return performance.now() - start;
}
