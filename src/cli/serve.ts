import process from "node:process";
import { collectGarbage } from "../http/reclaim.ts";
import { type Log, printable } from "../log.ts";
import type { Flags } from "./flags.ts";
import { start } from "./start.ts";

/** Set by the supervisor for its workers. */
export const WORKER_VARIABLE = "CHAOS_EDGE_WORKER";

/** Starts the line by which a worker tells the supervisor that it is listening; its banner follows as JSON. */
export const READY = "worker-ready ";

export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => resolve(signal));
  });
}

/** Serves until a signal comes. */
export async function serve(flags: Flags, log: Log): Promise<number> {
  const isWorker = process.env[WORKER_VARIABLE] !== undefined;
  // A worker's input closes when its supervisor dies, in whatever way.
  const orphaned = new Promise<string>((resolve) =>
    isWorker && process.stdin.on("end", () => resolve("none")).resume()
  );
  const stopping = Promise.race([stopSignal(), orphaned]);
  const { instance, banner, stop } = await start(flags, log, { reusePort: isWorker });
  // V8 decides once, at its first collection under load, which objects live long. If start-up's garbage brings that on
  // while the first requests are all still open, it allocates every later request as old, and throughput falls by a third.
  collectGarbage();
  console.log(isWorker ? READY + JSON.stringify(banner) : printable(banner.join("\n")));
  const signal = await stopping;
  log.event?.("shutdown", { signal });
  await stop();
  await instance.close();
  return 0;
}
