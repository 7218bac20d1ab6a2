import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Policy } from "../rules/config/policy.ts";
import { servicesWithPorts } from "../rules/config/service_list.ts";
import { atMost } from "../base/deadline.ts";
import { type Log, printable } from "../base/log.ts";
import { DEFAULT_HOST, ListenError } from "../server.ts";
import { decideAccess } from "./access.ts";
import { hostOf, portOf } from "./address.ts";
import { readAtStart } from "./config_file.ts";
import type { Flags } from "./flags.ts";
import { UsageError } from "./usage_error.ts";
import { ownCommand } from "./own_command.ts";
import { stopSignal } from "./serve.ts";
import { type Handover, readWorkerLine, WORKER_VARIABLE, type WorkerMessage } from "./worker_link.ts";

/** A worker's own grace for requests, and its last flush. */
const STOP_MS = 8000;
const MAX_BACKOFF_MS = 5000;

interface Worker {
  child: ChildProcess;
  /** Gives its banner, or nothing if it exits first. */
  ready: Promise<string[] | undefined>;
  exited: Promise<unknown>;
}

/** Runs workers that share the ports and a store, replaces any that dies, and stops them all on a signal. */
export async function supervise(flags: Flags, args: string[], log: Log): Promise<number> {
  if (process.platform !== "linux" || flags.onDeploy) {
    throw new UsageError("--workers needs a Linux machine of your own");
  }
  if (flags.record !== undefined) throw new UsageError("--record writes one process's calls, so it takes no --workers");
  if (!("Deno" in globalThis || "Bun" in globalThis) && Number.parseFloat(process.versions.node) < 23) {
    throw new UsageError("--workers needs Deno, Bun, or Node 23 or newer, which can share a port");
  }
  const signalled = stopSignal();
  const { config } = readAtStart(flags, new Policy());
  const { access, notice } = decideAccess(flags);
  const host = hostOf(flags) ?? DEFAULT_HOST;
  const ports = ["--port", String(await claim(host, portOf(flags, config.port), "--port"))];
  if (flags.controlPort !== undefined) {
    ports.push("--control-port", String(await claim(host, flags.controlPort, "--control-port")));
  }
  for (const [name, { port }] of servicesWithPorts(config)) {
    if (ports.includes(String(port))) throw new UsageError(`services.${name}.port: ${port} is the proxy's own`);
    if (port) await claim(host, port, `services.${name}.port`);
  }
  const folder = flags.store === undefined ? mkdtempSync(join(tmpdir(), "chaos-edge-")) : undefined;
  const env = { ...process.env, [WORKER_VARIABLE]: "1", CHAOS_TOKEN: access.token ?? "" };
  let handover: Handover | undefined;
  const onMessage = ({ loaded, banner, ports = {} }: WorkerMessage): void => {
    // A worker that has just joined only repeats what it was handed.
    if (!handover || !banner) handover = { first: loaded, ports, ...handover, latest: loaded };
  };
  const launch = (): Worker => {
    const worker = startWorker(
      [...args, ...ports, ...folder ? ["--store", join(folder, "kv.db")] : []],
      env,
      onMessage,
    );
    worker.child.stdin!.on("error", () => {}).write(`${JSON.stringify(handover ?? null)}\n`);
    return worker;
  };

  const workers: Worker[] = [];
  let stopping = false;
  const keepAlive = async (slot: number): Promise<void> => {
    for (let backoffMs = 0;;) {
      await workers[slot].exited;
      backoffMs = await workers[slot].ready ? 0 : Math.min(2 * backoffMs + 250, MAX_BACKOFF_MS);
      await sleep(backoffMs);
      if (stopping) return;
      log.warn(`worker ${workers[slot].child.pid} has died; starting another`);
      workers[slot] = launch();
    }
  };
  try {
    // The first makes the store, and reports once whatever would stop them all.
    workers.push(launch());
    const banner = await workers[0].ready;
    if (!banner) return 1;
    while (workers.length < flags.workers!) workers.push(launch());
    if (!(await Promise.all(workers.map(({ ready }) => ready))).every(Boolean)) return 1;
    const lines = notice && !banner.includes(notice) ? [...banner, notice] : banner;
    console.log(printable([...lines, `workers: ${workers.map(({ child }) => child.pid).join(" ")}`].join("\n")));
    for (const slot of workers.keys()) keepAlive(slot);
    await signalled;
    return 0;
  } finally {
    stopping = true;
    for (const { child } of workers) child.kill("SIGTERM");
    await atMost(STOP_MS, Promise.all(workers.map(({ exited }) => exited)));
    for (const { child } of workers) child.kill("SIGKILL");
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** Workers would join another proxy's shared port in silence, so the port is first tried without sharing. */
async function claim(host: string, port: number, flag: string): Promise<number> {
  const probe = createServer();
  await once(probe.listen({ host, port }), "listening").catch((error) => {
    throw new ListenError(error, host, port, flag);
  });
  const bound = (probe.address() as AddressInfo).port;
  await new Promise((closed) => probe.close(closed));
  return bound;
}

function startWorker(args: string[], env: NodeJS.ProcessEnv, onMessage: (message: WorkerMessage) => void): Worker {
  const [program, ...own] = ownCommand();
  const child = spawn(program, [...own, ...args], { env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  const ready = new Promise<string[] | undefined>((resolve) => {
    exited.then(() => resolve(undefined));
    createInterface({ input: child.stdout! }).on("line", (line) => {
      const message = readWorkerLine(line);
      if (!message) return console.log(line);
      onMessage(message);
      if (message.banner) resolve(message.banner);
    });
  });
  return { child, ready, exited };
}
