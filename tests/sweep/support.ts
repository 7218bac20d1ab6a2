import { existsSync, readFileSync } from "node:fs";
import { parseCommandLine } from "../../src/cli/flags.ts";
import { sweepIn } from "../../src/cli/sweep.ts";
import { launch, MAIN } from "../support/processes.ts";
import { memoryCommand } from "./memory_command.ts";

/** `call` gives the body or throws; `retry` makes three attempts, and obeys Retry-After. */
const PRELUDE = `
import fs from "node:fs";
import process from "node:process";
const sleep = (ms) => new Promise((go) => setTimeout(go, ms));
const call = async (path, init) => {
  const r = await fetch(process.env.CHAOS_URL + path, { signal: AbortSignal.timeout(1500), ...init });
  const after = r.headers.get("retry-after");
  const wait = after && (after * 1000 || Date.parse(after) - Date.now());
  if (!r.ok) throw Object.assign(new Error("status " + r.status), { wait });
  return r.json();
};
const retry = async (act) => {
  for (let n = 1; ; n++) try { return await act(); } catch (e) { if (n === 3) throw e; await sleep(e.wait || 60); }
};
const post = (headers) => ({ method: "POST", body: "{}", headers });
/** How many times the command has run, this time included. */
const runs = () => (fs.appendFileSync("runs", "x"), fs.readFileSync("runs").length);
`;

/** Starts a sweep of a small program as a process, in front of a new upstream. */
export async function startSweep(t, program, flags = [], options = {}) {
  const { url } = await t.upstream();
  t.file("chaos.yaml", JSON.stringify({ target: url, global: ["fail"], ...options.config }));
  t.file("runs", "");
  const command = [Deno.execPath(), "run", "-A", "--no-config", t.file("client.mjs", PRELUDE + program)];
  return launch(t, [...MAIN, "sweep", ...flags, "--", ...command], options);
}

export const reportFile = (t, name) => readFileSync(`${t.dir}/chaos-report/${name}`, "utf8");

export async function sweepProcess(t, ...rest) {
  return { ...await (await startSweep(t, ...rest)).exited, ...resultsOf(t) };
}

/**
 * Sweeps a program in this process: see memory_command.ts. A new upstream is at `shared.api`, and is the target unless the
 * config has `discover`. Whatever else is given, the program has in `shared`, and `shared.runs` tells what ran.
 */
export async function sweep(
  t,
  program,
  flags = [],
  { config, root = t.dir, signal = new AbortController().signal, ...given } = {},
) {
  const up = await t.upstream(given.reply);
  config = { ...config?.discover ? {} : { target: up.url }, global: ["fail"], ...config };
  const files = ["--config", t.file("chaos.yaml", JSON.stringify(config)), "--report", `${t.dir}/chaos-report`];
  const { flags: parsed, child } = parseCommandLine(["sweep", ...files, ...flags, "--", "suite"], {});
  const shared = { runs: [], mostAtOnce: 0, api: up.url, seen: up.seen, ...given };
  const printed = { stdout: "", output: "" };
  const out = { write: (text) => (printed.stdout += text, printed.output += text, shared.onPrint?.(text)) };
  const err = { write: (text) => printed.output += text };
  const host = { root, out, err, signal, start: memoryCommand(root, program, shared) };
  const code = await sweepIn(host, parsed, child, { warn: err.write });
  return { code, ...printed, ...resultsOf(t), shared };
}

/** `outcomes` are by trial: in capitals for a bug that counts, and with the kind of any advice. */
export function resultsOf(t) {
  const report = existsSync(`${t.dir}/chaos-report/report.json`)
    ? JSON.parse(reportFile(t, "report.json"))
    : { trials: [], bugs: [], advice: [] };
  const outcomeOf = ({ id, outcome, problem }) =>
    problem ? outcome.toUpperCase() : report.advice.find(({ trials }) => trials.includes(id))?.kind ?? outcome;
  const lineOf = ({ kind, site, endpoints }) => `${kind} ${site ?? endpoints}`;
  return {
    report,
    outcomes: Object.fromEntries(report.trials.map((trial) => [trial.id, outcomeOf(trial)])),
    bugs: report.bugs.map(lineOf),
    advice: report.advice.map(lineOf),
  };
}
