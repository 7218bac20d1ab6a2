import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { atMost } from "../base/deadline.ts";
import { reason } from "../base/reason.ts";
import { MARK_PREFIX, MARK_VARIABLE, processesOf, signalAll } from "./process_tree.ts";
import { watchGroup } from "./watchdog.ts";

const SHELL = "/bin/sh";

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
  readonly #child: ChildProcess;
  readonly #mark = `${MARK_PREFIX}/${randomUUID()}`;
  readonly #closed: Promise<unknown>;
  /** The id of its session and process group, unless it shares ours, where other programs may be too. */
  readonly #session?: number;
  readonly #unwatch?: () => void;
  /** As last seen. A process that has lost its parent since is no longer found under the command. */
  #pids: number[] = [];

  constructor(command: readonly string[], { env, inherits = true, cwd, onOutput }: CommandOptions) {
    const { argv: [program, ...args], variables } = supervised(command, { ...inherits && process.env, ...env });
    const isWindows = process.platform === "win32";
    const detached = onOutput !== undefined && !isWindows;
    const child = this.#child = spawn(program, args, {
      env: { ...variables, [MARK_VARIABLE]: this.#mark },
      stdio: onOutput ? ["ignore", "pipe", "pipe"] : "inherit",
      cwd,
      detached,
      // On Windows, npm and its like are scripts, which only a shell can start.
      shell: isWindows,
    });
    if (detached) this.#session = child.pid;
    if (this.#session) this.#unwatch = watchGroup(this.#session);
    if (onOutput) { for (const stream of [child.stdout, child.stderr]) stream?.on("data", onOutput); }
    this.#closed = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
    this.exited = new Promise((resolve) => {
      child.on("exit", (code, signal) => resolve(code ?? exitCodeFor(signal!)));
      child.on("error", (error) => {
        const message = `chaos-edge: cannot run ${command[0]}: ${reason(error)}`;
        if (onOutput) onOutput(new TextEncoder().encode(`${message}\n`));
        else console.error(message);
        resolve(127);
      });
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
    this.#unwatch?.();
    await atMost(500, this.#closed);
    for (const stream of [this.#child.stdout, this.#child.stderr]) stream?.destroy();
  }

  #find(): number[] {
    const { pid, exitCode, signalCode } = this.#child;
    const own = pid !== undefined && exitCode === null && signalCode === null ? [pid] : [];
    return this.#pids = process.platform === "win32"
      ? own
      : processesOf([...own, ...this.#pids], this.#mark, this.#session);
  }
}

/**
 * Puts a shell in between, to read the exit status: the runtimes report a death by a signal that they have no name for as
 * success. Some shells drop variables with names such as `INPUT_MY-KEY`, so those travel under other names. The shell
 * itself stays silent.
 */
function supervised(
  command: readonly string[],
  env: NodeJS.ProcessEnv,
): { argv: readonly string[]; variables: NodeJS.ProcessEnv } {
  if (!existsSync(SHELL)) return { argv: command, variables: env };
  const unusual = Object.keys(env).filter((name) => !/^[A-Za-z_]\w*$/.test(name))
    .map((name, i) => [`${MARK_VARIABLE}_${i}`, `${name}=${env[name]}`]);
  const restore = unusual.length > 0 ? restoring(unusual.map(([name]) => name), command[0]) : "";
  const script = `trap : INT TERM HUP QUIT
    command -v "$1" >/dev/null && { exec 9>&2 2>/dev/null; (exec ${restore} "$@" 2>&9 9>&-); exit $?; }
    printf 'chaos-edge: cannot run %s; check that it is installed and on PATH\\n' "$1" >&2; exit 127`;
  return {
    argv: [SHELL, "-c", script, "chaos-edge", ...command],
    variables: { ...env, ...Object.fromEntries(unusual) },
  };
}

/** The shell words that run a program with the `NAME=value` that each of these variables holds. */
function restoring(carriers: readonly string[], program: string): string {
  const words = ["/usr/bin/env", "--", ...carriers.map((name) => `"$${name}"`)];
  // To env, a program with = in its path is one more variable. So nice starts it: unlike a shell, that changes nothing.
  if (program.includes("=")) {
    words.push(["/usr/bin/nice", "/bin/nice"].find((path) => existsSync(path)) ?? "nice", "-n", "0");
  }
  return words.join(" ");
}
