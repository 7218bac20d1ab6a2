import { spawn } from "node:child_process";
import process from "node:process";
import { coresFor } from "../machine.ts";
import { scratchFolder } from "./scratch.ts";

export type Pin = "proxy" | "load" | undefined;

const running = new Set<Child>();

/** A process in a group of its own, so that its workers are measured and ended with it. */
export class Child {
  readonly pid: number;
  readonly exited: Promise<unknown>;
  hasExited = false;
  /** Both of its streams; the end of them, if it says a lot. */
  output = "";

  constructor(command: readonly string[], pin?: Pin) {
    const [program, ...args] = pin ? ["taskset", "-c", coresFor(pin), ...command] : command;
    // The user's own proxy settings would change what is measured, or send it beyond loopback.
    const inherited = Object.entries(process.env).filter(([name]) => !/^CHAOS_|^OTEL_|_proxy$/i.test(name));
    const folder = scratchFolder();
    const env = { ...Object.fromEntries(inherited), TMPDIR: folder, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder };
    const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    this.pid = child.pid!;
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (data) => this.output = (this.output + data).slice(-1_000_000));
    }
    running.add(this);
    this.exited = new Promise((resolve) => child.on("close", resolve).on("error", resolve)).then(() => {
      this.hasExited = true;
      running.delete(this);
    });
  }

  async stop(): Promise<void> {
    try {
      if (!this.hasExited) process.kill(-this.pid, "SIGKILL");
    } catch {
      // It ended by itself a moment ago.
    }
    await this.exited;
  }
}

export async function outputOf(command: readonly string[], pin?: Pin): Promise<string> {
  const child = new Child(command, pin);
  await child.exited;
  return child.output;
}

/** Every signal has been sent by the time this returns its promise. */
export async function stopChildren(): Promise<void> {
  await Promise.all([...running].map((child) => child.stop()));
}
