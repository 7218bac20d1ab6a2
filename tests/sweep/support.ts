import { existsSync, readFileSync } from "node:fs";
import { launch, MAIN } from "../support/processes.ts";

/** `call` gives the body or throws; `retry` makes three attempts, and obeys a Retry-After of 1. */
const PRELUDE = `
import fs from "node:fs";
import process from "node:process";
const sleep = (ms) => new Promise((go) => setTimeout(go, ms));
const call = async (path, init) => {
  const r = await fetch(process.env.CHAOS_URL + path, { signal: AbortSignal.timeout(1500), ...init });
  if (!r.ok) throw Object.assign(new Error("status " + r.status), { wait: 1100 * (r.status === 429) });
  return r.json();
};
const retry = async (act) => {
  for (let n = 1; ; n++) try { return await act(); } catch (e) { if (n === 3) throw e; await sleep(e.wait || 60); }
};
const post = (headers) => ({ method: "POST", body: "{}", headers });
/** How many times the command has run, this time included. */
const runs = () => (fs.appendFileSync("runs", "x"), fs.readFileSync("runs").length);
`;

/** Starts a sweep of a small program, in front of a new upstream. */
export async function startSweep(t, program, flags = [], options = {}) {
  const { url } = await t.upstream();
  t.file("chaos.yaml", JSON.stringify({ target: url, global: ["fail"], ...options.config }));
  t.file("runs", "");
  const command = [Deno.execPath(), "run", "-A", "--no-config", t.file("client.mjs", PRELUDE + program)];
  return launch(t, [...MAIN, "sweep", ...flags, "--", ...command], options);
}

export const reportFile = (t, name) => readFileSync(`${t.dir}/chaos-report/${name}`, "utf8");

/** Sweeps to the end. */
export async function sweep(t, ...rest) {
  return { ...await (await startSweep(t, ...rest)).exited, ...resultsOf(t) };
}

/** `outcomes` are by trial, in capitals for a problem. */
export function resultsOf(t) {
  const report = existsSync(`${t.dir}/chaos-report/report.json`)
    ? JSON.parse(reportFile(t, "report.json"))
    : { trials: [] };
  const outcomes = Object.fromEntries(
    report.trials.map(({ id, outcome, problem }) => [id, problem ? outcome.toUpperCase() : outcome]),
  );
  return { report, outcomes };
}
