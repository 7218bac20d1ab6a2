import fs from "node:fs";
import process from "node:process";
import threads from "node:worker_threads";
import type { Plan, ProbeEvent } from "../protocol.ts";
import { shared } from "./shared.ts";

type WithoutPid<Event> = Event extends unknown ? Omit<Event, "pid"> : never;

type Listener = (event: WithoutPid<ProbeEvent>) => void;

/** Above every real process id. */
const THREAD_STEP = 2 ** 32;

// A test may stub these later.
const { writeSync } = fs;
const { stringify } = JSON;

/** Deno would prompt, or throw, for a permission that it lacks. */
export function isAllowed(...names: ("env" | "read" | "write" | "net")[]): boolean {
  return !process.versions.deno || names.every((name) => Deno.permissions.querySync({ name }).state === "granted");
}

function open(): { plan: Plan; file: number } | undefined {
  if (!isAllowed("env", "read", "write") || !process.env.CHAOS_PROBE) return;
  try {
    const plan: Plan = JSON.parse(fs.readFileSync(process.env.CHAOS_PROBE, "utf8"));
    return { plan, file: fs.openSync(plan.events, "a") };
  } catch {
    // This process has outlived its run.
  }
}

const channel = shared("channel", open);

export const plan: Plan | undefined = channel?.plan;

/** A worker thread runs tests of its own, so it reports as a process of its own. */
export const pid: number = process.pid + (plan ? threads.threadId * THREAD_STEP : 0);

const listeners: Listener[] = [];

/** Calls `listener` with each event that this thread reports. */
export function onEmit(listener: Listener): void {
  listeners.push(listener);
}

export function emit(event: WithoutPid<ProbeEvent>): void {
  try {
    for (const listener of listeners) listener(event);
    if (channel) writeSync(channel.file, `${stringify({ ...event, pid })}\n`);
  } catch {
    // A full disk is not the program's error.
  }
}

/** Says who this is, here and to the processes and threads that it starts. */
export function announce(): void {
  const parent = Number(process.env.CHAOS_PROBE_PARENT) || (pid === process.pid ? undefined : process.pid);
  emit({ type: "process", parent });
  process.env.CHAOS_PROBE_PARENT = String(pid);
}
