import { Lab } from "./lab.ts";
import { describeMachine, missingTools } from "./machine.ts";
import { HELP, type Options, parseOptions } from "./options.ts";
import { readResults, writeReport } from "./report/files.ts";
import type { Results } from "./results.ts";
import { stopChildren } from "./servers/child.ts";
import { isChaosEdge } from "./servers/contenders.ts";
import { removeScratch } from "./servers/scratch.ts";

/** Gives what went wrong with chaos-edge, or with the suite itself. */
async function run({ plan, quick, merge, out, rivals }: Options): Promise<string[]> {
  const needsBun = plan.some(({ contenders }) => contenders.some(({ name }) => isChaosEdge(name) && /^bun/.test(name)));
  const problems = missingTools([
    "wrk",
    "hey",
    "h2load",
    "nginx",
    "caddy",
    "taskset",
    ...needsBun ? ["bun" as const] : [],
  ]);
  if (problems.length > 0) return problems;

  const earlier = merge ? readResults(out) : undefined;
  if (earlier && earlier.quick !== quick) return [`quick and full results do not mix in ${out}; choose another --out`];
  const results: Results = {
    quick,
    machine: describeMachine(),
    rivals: [...new Set([...earlier?.rivals ?? [], ...rivals])],
    sections: earlier?.sections ?? {},
  };
  for (const [index, { scenario: { name, title, run }, contenders }] of plan.entries()) {
    console.log(`[${index + 1}/${plan.length}] ${name}: ${contenders.map(({ name }) => name).join(", ")}`);
    const start = performance.now();
    try {
      const measured = await run(new Lab(contenders, quick));
      const seconds = Math.round((performance.now() - start) / 1000);
      results.sections[name] = { title, measuredAt: new Date().toISOString(), seconds, ...measured };
      writeReport(out, results);
      console.log(`  took ${seconds} s`);
      for (const { id, rows } of measured.tables) {
        for (const [contender, { failure }] of Object.entries(rows)) {
          if (failure && isChaosEdge(contender)) problems.push(`${contender} failed ${id}: ${failure}`);
        }
      }
    } catch (error) {
      problems.push(`${name} could not run: ${(error as Error).message}`);
    }
    await stopChildren();
  }
  console.log(`Done in ${Math.round(performance.now() / 1000)} s; see ${out}/results.md`);
  return problems;
}

async function main(): Promise<string[]> {
  const options = parseOptions(Deno.args);
  if (!options.help) return Deno.build.os === "linux" ? await run(options) : ["the suite needs Linux, for its /proc"];
  console.log(HELP);
  return [];
}

// fetch would otherwise send loopback requests through the user's HTTP_PROXY.
Deno.env.set("NO_PROXY", "127.0.0.1");
// Not awaited, because a scenario would go on to start more in the meantime.
globalThis.addEventListener("unload", () => {
  stopChildren();
  removeScratch();
});
for (const [signal, code] of [["SIGHUP", 129], ["SIGINT", 130], ["SIGTERM", 143]] as const) {
  Deno.addSignalListener(signal, () => Deno.exit(code));
}
// An uncaught error would otherwise end the process with no unload event.
globalThis.addEventListener("unhandledrejection", ({ reason }) => {
  console.error(reason);
  Deno.exit(1);
});

const problems = await main().catch((error: Error) => [error.message]);
for (const problem of problems) console.error(`bench: ${problem}`);
Deno.exit(problems.length > 0 ? 1 : 0);
