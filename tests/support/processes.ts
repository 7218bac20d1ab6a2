import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { until } from "./clients.ts";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/**
 * Set to `bun`, or to `node` once `dist/` is built, to run the proxy as a process on that runtime wherever a test does not
 * need it in this one.
 */
export const RUNTIME = process.env.CHAOS_TEST_RUNTIME;

/** The packages are installed by now. Not checking that again saves a quarter of each start. */
const ON_DENO = [Deno.execPath(), "run", "-A", "--node-modules-dir=manual", `${ROOT}src/main.ts`];

export const MAIN = { bun: ["bun", `${ROOT}src/main.ts`], node: ["node", `${ROOT}dist/main.js`] }[RUNTIME] ?? ON_DENO;

/** CI also runs the edge listener on the oldest Deno that Deno Deploy's docs name. */
export const EDGE_MAIN = process.env.CHAOS_TEST_DENO ? [process.env.CHAOS_TEST_DENO, ...MAIN.slice(1)] : MAIN;

// `deno` must be the runtime itself: the wrapper that npm installs does not pass signals on.
const PATH = `${dirname(Deno.execPath())}:${process.env.PATH}`;

const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(CHAOS_|PORT$)/.test(name)));

/** Starts a program in a process group of its own, which is killed when the test ends. */
export function launch(t, [program, ...args], { env, cwd = t.dir } = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { ...inherited, PATH, NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", XDG_DATA_HOME: t.dir, ...env },
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const run = { child, stdout: "", output: "", code: undefined };
  child.stdout.on("data", (data) => (run.stdout += data, run.output += data));
  child.stderr.on("data", (data) => run.output += data);
  run.exited = new Promise((resolve) => {
    child.on("close", (code, signal) => resolve(code ?? signal));
    child.on("error", (error) => (run.output += error, resolve(127)));
  }).then((code) => (run.code = code, run));
  run.kill = () => {
    try {
      if (run.code === undefined) process.kill(-child.pid, "SIGKILL");
    } catch { /* already gone */ }
    return run.exited;
  };
  t.defer(run.kill);
  return run;
}

/** Waits for a launched proxy's banner, and gives its port. */
export async function portOf(run) {
  await until(() => run.code !== undefined || /^seed: /m.test(run.stdout), "the proxy to listen", 60_000);
  const port = /listening on http:\/\/\S+:(\d+)/.exec(run.stdout)?.[1];
  if (!port) throw new Error(`the proxy exited with ${run.code}: ${run.output}`);
  return Number(port);
}

export function isInstalled(program) {
  return process.env.PATH.split(":").concat("/usr/sbin").some((folder) => {
    try {
      return Deno.statSync(resolve(folder, program)).isFile;
    } catch {
      return false;
    }
  });
}

export const isAlive = (pid) => {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
};
