import type { TrafficRecord } from "../../engine/journal/record.ts";
import { redactOutput } from "../../base/redact/output.ts";
import process from "node:process";
import type { ProbeEvent } from "../../run/probes/protocol.ts";
import { processorTicks } from "../../run/process_tree.ts";
import { CLOSING_LINES, linesOf, quoted, Tail } from "./output.ts";
import type { RunRequest, RunWatcher } from "./runner.ts";
import { Stall } from "./stall.ts";

const TICK_MS = 50;
const STALL_CHECK_MS = 1000;

/** A watcher of files still uses a little of the processor. */
const IDLE_TICKS = 3;

interface Settings {
  signal: AbortSignal;
  timeoutMs?: number;
  say(text: string): void;
}

/** Follows one run of the command: tells its watchers what happens, and ends it at its deadline or when it stalls. */
export class Supervisor {
  readonly output: Tail = new Tail();
  /** Says that the run is to be ended. */
  readonly signal: AbortSignal;
  stalled?: string;
  readonly #over = new AbortController();
  readonly #request: RunRequest;
  readonly #settings: Settings;
  readonly #watchers: RunWatcher[];
  readonly #stall?: Stall;
  readonly #end = (): void => this.#over.abort();
  #timer?: ReturnType<typeof setInterval>;
  #startedAt = 0;
  #checked = { atMs: 0, ticks: 0 };

  constructor(request: RunRequest, settings: Settings) {
    this.signal = this.#over.signal;
    this.#request = request;
    this.#settings = settings;
    this.#watchers = [request.deadline, request.watcher ?? {}];
    this.#stall = request.isClean ? new Stall(settings.timeoutMs) : undefined;
  }

  /** The clock starts with the command, since the proxy's own start-up is none of its doing. */
  start(): void {
    this.#startedAt = performance.now();
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  printed(chunk: Uint8Array): void {
    this.output.add(chunk);
    this.#tell(() => {});
  }

  event(event: ProbeEvent): void {
    this.#stall?.hear(event);
    this.#tell((watcher, ms) => watcher.onEvent?.(event, ms));
  }

  faulted(): void {
    this.#tell((watcher, ms) => watcher.onFault?.(ms));
  }

  recorded(record: TrafficRecord): void {
    this.#tell((watcher, ms) => watcher.onRecord?.(record, ms));
  }

  get #elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  #tell(tell: (watcher: RunWatcher, elapsedMs: number) => void): void {
    const ms = this.#elapsedMs;
    this.#stall?.active(ms);
    for (const watcher of this.#watchers) {
      tell(watcher, ms);
      watcher.onActivity?.();
    }
  }

  #tick(): void {
    const ms = this.#elapsedMs;
    if (this.#settings.signal.aborted || ms >= this.#request.deadline.atMs) this.#end();
    else if (this.#stall && ms - this.#checked.atMs >= STALL_CHECK_MS) this.#checkStall(this.#stall, ms);
  }

  #checkStall(stall: Stall, ms: number): void {
    const ticks = processorTicks();
    if (Math.abs(ticks - this.#checked.ticks) > IDLE_TICKS) stall.active(ms);
    this.#checked = { atMs: ms, ticks };
    const lastLines = linesOf(this.output.end()).slice(-CLOSING_LINES);
    const { says, isOver } = stall.check(ms, lastLines) ?? {};
    if (says === undefined) return;
    if (!isOver) {
      return this.#settings.say([says, ...quoted(redactOutput(lastLines.join("\n"), [], process.env))].join("\n"));
    }
    this.stalled = says;
    this.#end();
  }
}
