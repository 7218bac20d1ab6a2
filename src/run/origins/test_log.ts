import type { Origin } from "../../base/origin.ts";
import type { ProbeEvent, Shortcut } from "../probes/protocol.ts";
import type { PlacedError, TestResult } from "../probes/report.ts";

const MAX = { tests: 200_000, runners: 100, ancestors: 100, ports: 100 };

type Event<Type> = Extract<ProbeEvent, { type: Type }>;
type Port = TestResult["ports"][number];

interface Process {
  parent?: number;
  /** Whether it is a runner or has started a test, and so makes no call for another process's test. */
  runsTests: boolean;
  shortcut?: Shortcut;
  readonly open: Map<string, OpenTest>;
  readonly fixturePorts: Port[];
}

interface OpenTest {
  readonly result: TestResult;
  readonly process: Process;
  readonly pid: number;
  readonly startedAt: number;
  phase: Event<"phase">["phase"];
}

/** Whose a call is. */
export type Moment = Pick<Origin, "test" | "during" | "isFixture">;

/** A run's processes and tests, as their events have told of them so far. */
export class TestLog {
  readonly runners: Set<string> = new Set();
  readonly #processes = new Map<number, Process>();
  readonly #results = new Map<string, TestResult>();
  readonly #open = new Set<OpenTest>();
  /** Those of processes that are under no runner, such as a server that the command starts first. */
  readonly #commonPorts: Port[] = [];

  get hasRunner(): boolean {
    return this.runners.size + this.#results.size > 0;
  }

  /** A worker thread's probe speaks up too, so only another parent shows that an id has been used again. */
  addProcess({ pid, parent }: Event<"process">): void {
    if (parent === pid) return;
    const known = this.#processes.get(pid)?.parent;
    if (known !== undefined && parent !== undefined && known !== parent) this.#forget(pid);
    this.#process(pid).parent ??= parent;
  }

  addRunner({ pid, name }: Event<"runner">, shortcut: Shortcut | undefined): void {
    const process = this.#process(pid);
    if (this.runners.size < MAX.runners) this.runners.add(name.slice(0, 100));
    process.runsTests = true;
    process.shortcut = shortcut ?? process.shortcut;
    if (shortcut) { for (const { result } of process.open.values()) result.shortcut = shortcut; }
  }

  /** A test that is still open will never end. */
  endRunner({ pid }: Event<"runner-end">): void {
    for (const test of this.#process(pid).open.values()) this.#close(test);
  }

  start({ pid, test: id, file, parent }: Event<"test-start">): void {
    const process = this.#process(pid);
    const again = process.open.get(id);
    if (again) this.#close(again);
    if (this.#results.size >= MAX.tests) return;
    const shortcut = this.#lineage(pid).find((one) => one.shortcut)?.shortcut;
    const result = this.#results.get(id) ?? { id, file, result: "unfinished", durationMs: 0, ports: [] };
    Object.assign(result, parent !== undefined && { parent }, shortcut && { shortcut });
    // A test that is run twice has failed if it failed once.
    if (result.result !== "failed") result.result = "unfinished";
    this.#results.set(id, result);
    const test: OpenTest = { result, process, pid, startedAt: performance.now(), phase: "setup" };
    process.runsTests = true;
    process.open.set(id, test);
    this.#open.add(test);
  }

  enter({ pid, test, phase }: Event<"phase">): void {
    const open = this.#named(pid, test);
    if (open) open.phase = phase;
  }

  end({ pid, test, result }: Event<"test-end">, error: PlacedError | undefined): void {
    const open = this.#named(pid, test);
    if (!open) return;
    if (open.result.result !== "failed") Object.assign(open.result, { result }, error && { error });
    this.#close(open);
  }

  /** Gives what notes a port as used at this moment, which may turn out to be needed only later. */
  portUser(pid: number, hint?: string): (port: Port) => void {
    const tests = this.#candidates(pid, hint).filter(({ phase }) => phase === "body");
    const lists = tests.length > 0
      ? tests.map(({ result }) => result.ports)
      : [this.#lineage(pid).find(({ runsTests }) => runsTests)?.fixturePorts ?? this.#commonPorts];
    return (port) => lists.forEach((list) => addPort(list, port));
  }

  /** Without a `pid`, no probe saw the call. Where several tests could have made it, it is none's, and no fixture's. */
  momentOf(pid?: number, hint?: string): Moment {
    const tests = this.#candidates(pid, hint);
    const isInBody = tests.some(({ phase }) => phase === "body");
    const during = tests.length === 1 ? tests[0].result.id : null;
    return { test: isInBody ? during : null, during, isFixture: this.hasRunner && !isInBody };
  }

  /** The tests that are in their bodies. */
  get running(): string[] {
    return this.#candidates().filter(({ phase }) => phase === "body").map(({ result }) => result.id);
  }

  isOpen(id: string): boolean {
    return this.#named(0, id) !== undefined;
  }

  finish(): TestResult[] {
    for (const test of this.#open) this.#close(test);
    return [...this.#results.values()];
  }

  /** The open tests that a call may belong to, without those that only stand around a subtest. */
  #candidates(pid?: number, hint?: string): OpenTest[] {
    const hinted = hint === undefined ? undefined : this.#named(pid!, hint);
    if (hinted) return [hinted];
    const lineage = pid === undefined ? [] : this.#lineage(pid);
    // A runner's other children, such as the server that it starts for a browser, serve the tests of its workers.
    const owner = lineage.find(({ open, runsTests }, i) => open.size > 0 || runsTests && i === 0);
    const open = [...owner?.open.values() ?? this.#open];
    const parents = new Set(open.map(({ result }) => result.parent));
    return open.filter(({ result }) => !parents.has(result.id));
  }

  #named(pid: number, id: string): OpenTest | undefined {
    return this.#processes.get(pid)?.open.get(id) ?? [...this.#open].find(({ result }) => result.id === id);
  }

  #close(test: OpenTest): void {
    const { result, process, pid, startedAt } = test;
    result.durationMs = performance.now() - startedAt;
    for (const port of [...this.#lineage(pid).flatMap((one) => one.fixturePorts), ...this.#commonPorts]) {
      addPort(result.ports, port);
    }
    process.open.delete(result.id);
    this.#open.delete(test);
  }

  #forget(pid: number): void {
    for (const test of this.#process(pid).open.values()) this.#close(test);
    this.#processes.delete(pid);
  }

  #process(pid: number): Process {
    if (!this.#processes.has(pid)) this.#processes.set(pid, { runsTests: false, open: new Map(), fixturePorts: [] });
    return this.#processes.get(pid)!;
  }

  /** The process, and then its ancestors. */
  #lineage(pid: number): Process[] {
    const lineage = [this.#process(pid)];
    for (let next; lineage.length < MAX.ancestors && (next = this.#processes.get(lineage.at(-1)!.parent!));) {
      lineage.push(next);
    }
    return lineage;
  }
}

function addPort(list: Port[], { port, listens }: Port): void {
  const isNew = !list.some((other) => other.port === port && other.listens === listens);
  if (isNew && list.length < MAX.ports) list.push({ port, listens });
}
