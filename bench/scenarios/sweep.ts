import { setTimeout as sleep } from "node:timers/promises";
import { type Lab, type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { Child, outputOf } from "../servers/child.ts";
import { denoCommand } from "../servers/commands.ts";
import { scratchFile } from "../servers/scratch.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { rssMiB } from "../servers/usage.ts";
import { median } from "../statistics.ts";
import { attempt, newTable, type Table } from "../table.ts";
import { SUITES, writeSuite } from "./sweep_suites.ts";

const QUICK_FAULTS = ["--faults", "error,reset,lost-answer,cut,outage"];

export const sweep: Scenario = {
  name: "sweep",
  title: "The sweep",
  ...SUBJECT_ALONE,
  async run(lab) {
    const method =
      "Each suite has 200 tests in 20 files, each file with a call site and a mock server of its own, and " +
      "is swept whole with no flag; the suite and its sweep take turns. For the command of one curl, a trial's own " +
      "cost is the whole sweep's time over its trials, less the command's time with no proxy. Medians of 3. Memory is " +
      "the median RSS of the sweep's process over the second and the last tenth of one sweep's trials.";
    return { method, tables: [await suites(lab), ...await plainCommand(lab)] };
  },
};

async function suites(lab: Lab): Promise<Table> {
  const table = newTable({
    id: "sweep-suites",
    title: "A whole suite",
    columns: { trials: "Trials", alone: "The suite alone, s", swept: "Its sweep, s", times: "Times as long" },
  });
  for (const [name, suite] of Object.entries(SUITES)) {
    const inProject = ["env", "-C", writeSuite(suite, lab.size(20, 1))];
    await attempt(table, name, async () => {
      // The first run compiles.
      await timed([...inProject, ...suite.command]);
      await lab.repeat(table, name, 3, async () => {
        const aloneMs = await timed([...inProject, ...suite.command]);
        const { ms, trials } = await timeSweep([], suite.command, inProject);
        return { trials, alone: aloneMs / 1000, swept: ms / 1000, times: ms / aloneMs };
      });
    });
  }
  return table;
}

async function plainCommand(lab: Lab): Promise<Table[]> {
  const cost = newTable({
    id: "sweep",
    title: "A command of one curl",
    columns: {
      trials: "Trials",
      alone: "The command alone, ms",
      own: "The sweep's own ms a trial",
      plan: "200 endpoints, to the first result, ms",
    },
  });
  const memory = newTable({
    id: "sweep-memory",
    title: "Memory over a thousand trials",
    columns: { early: "Early, MiB", late: "Late, MiB", growth: "Late ÷ early" },
  });
  const { url } = await nginxUpstream();
  const flags = ["--config", scratchFile("chaos.yaml", `target: ${url}`), ...QUICK_FAULTS];
  /** It passes whatever it meets, so that each trial is one run. */
  const curl = (
    endpoints: number,
    base = "$CHAOS_URL",
  ): string[] => ["sh", "-c", `curl -s --noproxy '*' "${base}/e[1-${endpoints}]x" >/dev/null; true`];
  await lab.each([cost, memory], async ({ name }) => {
    const [few, many] = [lab.size(20, 2), lab.size(200, 2)];
    await lab.repeat(cost, name, 3, async () => {
      const alone = await timed(curl(few, url));
      const { ms, trials } = await timeSweep(flags, curl(few));
      const plan = (await timeSweep([...flags, "--budget", "1ms"], curl(many))).ms;
      return { trials, alone, own: ms / trials - alone, plan };
    });
    await lab.repeat(memory, name, 1, () => memoryOver([...flags, "--jobs", "2"], curl(many)));
  });
  return [cost, memory];
}

function sweepOf(flags: string[], command: string[], report = scratchFile("report")): string[] {
  return [...denoCommand("src/main.ts"), "sweep", "--report", report, ...flags, "--", ...command];
}

/** Throws unless every trial met its fault, since a sweep that tests less is quicker. */
async function timeSweep(
  flags: string[],
  command: string[],
  lead: string[] = [],
): Promise<{ ms: number; trials: number }> {
  const report = scratchFile("report");
  const ms = await timed([...lead, ...sweepOf(flags, command, report)]);
  const { trials, notSwept } = JSON.parse(Deno.readTextFileSync(`${report}/report.json`));
  const inVain = trials.filter(({ outcome }: { outcome: string }) => outcome === "not-reached" || outcome === "flaky");
  if (inVain.length + notSwept.length > 0) {
    throw new Error(`part of the sweep tested nothing: ${(inVain[0] ?? notSwept[0]).id ?? notSwept[0].why}`);
  }
  return { ms, trials: trials.length };
}

async function memoryOver(
  flags: string[],
  command: string[],
): Promise<{ early: number; late: number; growth: number }> {
  const child = new Child(sweepOf(flags, command));
  const samples: { share: number; mib: number }[] = [];
  for (; !child.hasExited; await sleep(50)) {
    const [, done, total] = [...child.output.slice(-500).matchAll(/\[(\d+)\/(\d+)/g)].at(-1) ?? [];
    const mib = rssMiB([String(child.pid)]);
    if (done && mib > 0) samples.push({ share: Number(done) / Number(total), mib });
  }
  const from = (start: number): number =>
    median(samples.filter(({ share }) => share >= start && share <= start + 0.1).map(({ mib }) => mib));
  return { early: from(0.1), late: from(0.9), growth: from(0.9) / from(0.1) };
}

async function timed(command: string[]): Promise<number> {
  const start = performance.now();
  await outputOf(command);
  return performance.now() - start;
}
