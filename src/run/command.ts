import type { ChildProcess, StdioOptions } from "node:child_process";
import { randomUUID } from "node:crypto";
import { constants } from "node:os";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import { atMost } from "../base/deadline.ts";
import { reason } from "../base/reason.ts";
import { invocationOf } from "./invocation.ts";
import { MARK_PREFIX, MARK_VARIABLE, processesOf, signalAll } from "./process_tree.ts";
import { watchGroup } from "./watchdog.ts";

const IS_WINDOWS = process.platform === "win32";

/** How long processes get to end by themselves before they are killed. */
const GRACE_MS = 2000;

export interface CommandOptions {
  env: Record<string, string>;
  /** Whether it gets this process's variables too, as it does by default. */
  inherits?: boolean;
  cwd?: string;
  /** Takes its output, in place of the terminal. It then gets no input and none of the terminal's signals. */
  onOutput?(chunk: Uint8Array): void;
}

export function exitCodeFor(signal: NodeJS.Signals): number {
  return 128 + (constants.signals[signal] ?? 0);
}

/** A user's command, and all the processes that it starts. */
export class Command {
  /** The exit code as a shell would give it: 127 if it cannot start, 128 and the signal's number if one ends it. */
  readonly exited: Promise<number>;
  #child?: ChildProcess;
  readonly #mark = `${MARK_PREFIX}/${randomUUID()}`;
  #closed: Promise<unknown> = Promise.resolve();
  /** The id of its session and process group, unless it shares ours, where other programs may be too. */
  #session?: number;
  #unwatch?: () => unknown;
  /** As last seen. A process that has lost its parent since is no longer found under the command. */
  #pids: number[] = [];

  constructor(command: readonly string[], { env, inherits = true, cwd, onOutput }: CommandOptions) {
    const layers = [inherits ? process.env : {}, env, { [MARK_VARIABLE]: this.#mark }];
    const { argv: [program, ...args], env: variables } = invocationOf(command, layers, process.platform);
    const isApart = onOutput !== undefined;
    const stdio: StdioOptions = isApart ? ["ignore", "pipe", "pipe"] : "inherit";
    // On Windows a detached command would open a window for each program that it starts.
    const apart = IS_WINDOWS ? { windowsHide: isApart } : { detached: isApart };
    // The executor runs at once. Some failures to start are thrown, and the others are events.
    this.exited = new Promise<number>((resolve, reject) => {
      const child = this.#child = spawn(program, args, { env: variables, stdio, cwd, ...apart });
      child.on("exit", (code, signal) => resolve(code ?? exitCodeFor(signal!))).on("error", reject);
      this.#closed = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
      if (!isApart || child.pid === undefined) return;
      this.#session = child.pid;
      this.#unwatch = watchGroup(child.pid);
      for (const stream of [child.stdout, child.stderr]) stream?.on("data", onOutput);
    }).catch((error) => {
      const why = error.code === "ENOENT" ? "; check that it is installed and on PATH" : `: ${reason(error)}`;
      const message = `chaos-edge: cannot run ${command[0]}${why}`;
      if (onOutput) onOutput(new TextEncoder().encode(`${message}\n`));
      else console.error(message);
      return 127;
    });
  }

  /** Sends a signal to each of its processes, as a terminal would. */
  signal(signal: NodeJS.Signals): void {
    signalAll(this.#find(), signal);
  }

  /** Ends what is left of it: with `signal` if one is given, and after a grace by force. */
  async end(signal?: NodeJS.Signals): Promise<void> {
    let left = this.#find();
    if (signal) signalAll(left, signal);
    for (const deadline = performance.now() + GRACE_MS; left.length > 0; left = this.#find()) {
      if (performance.now() > deadline + GRACE_MS) break;
      if (performance.now() > deadline) signalAll(left, "SIGKILL");
      await sleep(10);
    }
    await this.#unwatch?.();
    await atMost(500, this.#closed);
    for (const stream of [this.#child?.stdout, this.#child?.stderr]) stream?.destroy();
  }

  #find(): number[] {
    const { pid, exitCode, signalCode } = this.#child ?? {};
    const own = pid !== undefined && exitCode === null && signalCode === null ? [pid] : [];
    return this.#pids = IS_WINDOWS ? own : processesOf([...own, ...this.#pids], this.#mark, this.#session);
  }
}
