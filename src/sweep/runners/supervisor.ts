import process from "node:process";
import { redactOutput } from "../../base/redact/output.ts";
import type { TrafficRecord } from "../../engine/journal/record.ts";
import { Cut } from "../../net/http/failures.ts";
import type { Link } from "../../net/listeners/link.ts";
import type { ProbeEvent } from "../../run/probes/protocol.ts";
import { processorTicks } from "../../run/process_tree.ts";
import { CLOSING_LINES, linesOf, quoted, Tail } from "./output.ts";
import type { RunRequest, RunWatcher } from "./runner.ts";
import { Stall } from "./stall.ts";

const TICK_MS = 50;
const STALL_CHECK_MS = 1000;

/** How long a test whose held requests were let go gets to tear its fixtures down. */
const TEARDOWN_MS = 5000;

/** A watcher of files still uses a little of the processor. */
const IDLE_TICKS = 3;

const RELEASED = "\n[chaos-edge: the time is up, and the connections that a fault held are reset]\n";

interface Settings {
  signal: AbortSignal;
  timeoutMs?: number;
  say(text: string): void;
}

/** How a run stood when its time was up. What it did after that is only the effect of being ended. */
export interface TimeUp {
  atMs: number;
  /** The tests that had not ended, and whether each had come to its teardown. */
  open: ReadonlyMap<string, boolean>;
  /** If it had stalled: what it was waiting for. */
  stalled?: string;
}

/** Follows one run of the command: tells its watchers what happens, and ends it at its deadline or when it stalls. */
export class Supervisor {
  readonly output: Tail = new Tail();
  /** Says that the run is to be ended. */
  readonly signal: AbortSignal;
  timeUp?: TimeUp;
  readonly #over = new AbortController();
  readonly #request: RunRequest;
  readonly #settings: Settings;
  readonly #watchers: RunWatcher[];
  readonly #stall?: Stall;
  readonly #open = new Map<string, boolean>();
  readonly #held = new Set<Link>();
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
    if (event.type === "test-start") this.#open.set(event.test, false);
    if (event.type === "phase" && this.#open.has(event.test)) this.#open.set(event.test, event.phase === "teardown");
    if (event.type === "test-end") this.#open.delete(event.test);
    this.#stall?.hear(event);
    this.#tell((watcher, ms) => watcher.onEvent?.(event, ms));
  }

  faulted(link: Link, limitMs?: number | null): void {
    this.#held.add(link);
    this.#tell((watcher, ms) => watcher.onFault?.(ms, limitMs));
  }

  recorded(link: Link, record: TrafficRecord): void {
    this.#held.delete(link);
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
    if (this.#settings.signal.aborted || this.timeUp && ms >= this.timeUp.atMs + TEARDOWN_MS) return this.#over.abort();
    if (this.timeUp) return;
    if (ms >= this.#request.deadline.atMs) this.#end(ms);
    else if (this.#stall && ms - this.#checked.atMs >= STALL_CHECK_MS) this.#checkStall(this.#stall, ms);
  }

  /** A test that is killed leaves its tables and containers behind. One that a fault holds can be let go instead. */
  #end(atMs: number, stalled?: string): void {
    this.timeUp = { atMs, open: new Map(this.#open), stalled };
    if (this.#held.size === 0 || this.#open.size === 0) return this.#over.abort();
    this.output.add(new TextEncoder().encode(RELEASED));
    for (const link of [...this.#held]) link.cut(new Cut("reset"));
  }

  #checkStall(stall: Stall, ms: number): void {
    const ticks = processorTicks();
    if (Math.abs(ticks - this.#checked.ticks) > IDLE_TICKS) stall.active(ms);
    this.#checked = { atMs: ms, ticks };
    const lastLines = linesOf(this.output.end()).slice(-CLOSING_LINES);
    const { says, isOver } = stall.check(ms, lastLines, [...this.#open.keys()].at(-1)) ?? {};
    if (isOver) this.#end(ms, says);
    else if (says) {
      this.#settings.say([says, ...quoted(redactOutput(lastLines.join("\n"), process.env))].join("\n"));
    }
  }
}
