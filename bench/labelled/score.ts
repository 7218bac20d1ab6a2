import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../../src/sweep/report_schema.ts";
import { serveApi } from "./api.ts";
import type { Client, Mutant } from "./mutants.ts";

export interface Score {
  mutants: number;
  /** The mutants that listed a bug of their kind. */
  found: number;
  /** The bugs that the correct client and its mutants listed, and those of them that fit their labels. */
  listed: number;
  right: number;
  /** Each miss and each false alarm, in words. */
  wrongs: string[];
}

/** Runs `chaos-edge` with these arguments in this folder, and gives its output. */
export type Launch = (args: string[], folder: string) => Promise<string>;

/** Sweeps a client and its mutants, each in a copy under `scratch`. A quick score tries only the faults that show them. */
export async function scoreOf(client: Client, launch: Launch, scratch: string, isQuick: boolean): Promise<Score> {
  const mutants = client.mutants.filter(({ quickFaults }) => quickFaults || !isQuick);
  const score: Score = { mutants: mutants.length, found: 0, listed: 0, right: 0, wrongs: [] };
  await using api = serveApi();
  const unchanged = { name: "the correct client", kinds: [], tests: [], quickFaults: "lost-answer,outage" };
  for (const [i, one] of [unchanged, ...mutants].entries()) {
    const { name, kinds, tests, quickFaults, change }: Omit<Mutant, "change"> & Partial<Mutant> = one;
    const folder = join(scratch, `${client.name}-${i}`);
    cpSync(new URL(client.name, import.meta.url), folder, { recursive: true });
    if (change) mutate(join(folder, client.file), change);
    const flags = [
      ...["--target", `http://127.0.0.1:${api.addr.port}`, "--jobs", "4"],
      ...tests.flatMap((test) => ["--test", client.idOf(test)]),
      ...isQuick ? ["--faults", quickFaults!] : [],
      ...isQuick && kinds.includes("hang") ? ["--timeout", "5s"] : [],
    ];
    const output = await launch(["sweep", ...flags, "--", ...client.command], folder);
    if (!output.includes("Report: ")) throw new Error(`${name} was not swept: ${output}`);
    const { bugs }: Report = JSON.parse(readFileSync(join(folder, "chaos-report/report.json"), "utf8"));
    const right = bugs.filter(({ kind }) => kinds.includes(kind));
    score.found += Number(right.length > 0);
    score.listed += bugs.length;
    score.right += right.length;
    if (change && right.length === 0) score.wrongs.push(`${name}: missed ${kinds.join(" or ")}`);
    for (const bug of bugs) if (!right.includes(bug)) score.wrongs.push(`${name}: listed ${bug.kind}: ${bug.headline}`);
  }
  return score;
}

function mutate(file: string, [from, to]: Mutant["change"]): void {
  const parts = readFileSync(file, "utf8").split(from);
  if (parts.length !== 2) {
    throw new Error(`${file} has ${JSON.stringify(from)} ${parts.length - 1} times, and not once`);
  }
  writeFileSync(file, parts.join(to));
}
