import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { atMost } from "../base/deadline.ts";
import type { Command } from "./command.ts";

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** How long it may take to hear that the witness has died. */
const WITNESS_MS = 100;

/**
 * Starts a command that shares this process's terminal, and passes stop signals on to it. `finish` waits for what they
 * have not ended. Ctrl-C reaches the whole process group by itself, and must not be sent again. A process cannot
 * tell where its signal came from, so an idle child stands witness: if that dies too, the group was signalled.
 */
export function withSignals(start: () => Command): { command: Command; finish(): Promise<void> } {
  // A Windows console gives Ctrl-C to all its processes, and there is no other way to send it.
  let witness = process.platform === "win32" ? undefined : newWitness();
  let signalled = false;
  let over = false;
  const relay = async (signal: NodeJS.Signals): Promise<void> => {
    signalled = true;
    const asked = witness;
    if (!asked) return;
    if (asked.signalCode === null) await atMost(WITNESS_MS, once(asked, "exit"));
    if (asked.signalCode === null) command.signal(signal);
    else if (asked === witness && !over) witness = newWitness();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, () => relay(signal));
  const command = start();
  const finish = async (): Promise<void> => {
    over = true;
    witness?.stdin?.end();
    if (signalled) await command.end();
  };
  return { command, finish };
}

function newWitness(): ChildProcess {
  return spawn("cat", { stdio: ["pipe", "ignore", "ignore"] }).on("error", () => {});
}
