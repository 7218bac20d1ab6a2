// How a worker and its supervisor talk: one line of JSON on the worker's input, and marked lines on its output.
import process from "node:process";
import { createInterface } from "node:readline";

/** Set by the supervisor for its workers. */
export const WORKER_VARIABLE = "CHAOS_EDGE_WORKER";

const MARK = "chaos-edge-worker ";

/** The config file as it was when it was loaded. */
export interface LoadedFile {
  stamp?: string;
  text: string;
}

/** What the running workers took from the config file. One that joins them must not read it anew. */
export interface Handover {
  first: LoadedFile;
  latest: LoadedFile;
  /** By service, the ports that the first of them opened. */
  ports: Record<string, number>;
}

export type WorkerMessage = { loaded: LoadedFile; banner?: string[]; ports?: Handover["ports"] };

export function isWorker(): boolean {
  return Boolean(process.env[WORKER_VARIABLE]);
}

export function tellSupervisor(message: WorkerMessage): void {
  console.log(MARK + JSON.stringify(message));
}

/** Gives nothing for a line of the worker's own log. */
export function readWorkerLine(line: string): WorkerMessage | undefined {
  return line.startsWith(MARK) ? JSON.parse(line.slice(MARK.length)) : undefined;
}

/** The first worker gets no handover. The input closes when the supervisor dies, in whatever way. */
export function listenToSupervisor(): { handover: Promise<Handover | undefined>; gone: Promise<void> } {
  const lines = createInterface({ input: process.stdin });
  const gone = new Promise<void>((resolve) => lines.on("close", resolve));
  const handover = new Promise<Handover | undefined>((resolve) => {
    lines.once("line", (line) => resolve(JSON.parse(line) ?? undefined));
    gone.then(() => resolve(undefined));
  });
  return { handover, gone };
}
