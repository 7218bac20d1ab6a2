import type { RunWatcher } from "../runners/runner.ts";

/** What a run needs that others may need too, such as a fixed port or a server's data. */
export interface Claim {
  shared: readonly string[];
  exclusive: readonly string[];
}

/** Every run shares the machine, so one that claims it for itself runs alone. */
const MACHINE = "machine";
export const ALONE: Claim = { shared: [], exclusive: [MACHINE] };

/** After a fault, a run that is this quiet is waiting for a timer, and needs no processor. */
const ASLEEP_MS = 100;

export interface Limits {
  /** How many runs there may be, and how many of those may be computing. */
  runs: number;
  busy: number;
}

export interface Turn {
  /** To be told of the run, by which the scheduler knows when it only waits. */
  watcher: RunWatcher;
  /** Whether another run has overlapped it so far. */
  readonly isCrowded: boolean;
}

interface Job {
  claim: Claim;
  priority: number;
  start(): void;
  isCrowded: boolean;
  isAsleep: boolean;
}

/** Runs side by side whatever shares nothing, the lowest priority number first. */
export class Scheduler {
  readonly #limits: Limits;
  #queue: Job[] = [];
  readonly #running = new Set<Job>();
  #isDue = false;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  async run<Result>(claim: Claim, priority: number, work: (turn: Turn) => Promise<Result>): Promise<Result> {
    const job: Job = { claim, priority, start() {}, isCrowded: false, isAsleep: false };
    await new Promise<void>((resolve) => {
      job.start = resolve;
      this.#queue.splice(this.#queue.findLastIndex((other) => other.priority <= priority) + 1, 0, job);
      this.#fillSoon();
    });
    let timer: ReturnType<typeof setTimeout> | undefined;
    let [isFaulted, isOver] = [false, false];
    const onActivity = (): void => {
      clearTimeout(timer);
      job.isAsleep = false;
      if (isFaulted && !isOver) timer = setTimeout(() => (job.isAsleep = true, this.#fill()), ASLEEP_MS);
    };
    try {
      return await work({
        watcher: { onFault: () => void (isFaulted = true), onActivity },
        get isCrowded(): boolean {
          return job.isCrowded;
        },
      });
    } finally {
      isOver = true;
      clearTimeout(timer);
      this.#running.delete(job);
      this.#fillSoon();
    }
  }

  /** Not at once, so that a run which follows from the last one is in the queue by then. */
  #fillSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => (this.#isDue = false, this.#fill()));
  }

  #fill(): void {
    const [shared, exclusive] = [new Set<string>(), new Set<string>()];
    const hold = ({ claim }: Job): void => {
      for (const key of [MACHINE, ...claim.shared]) shared.add(key);
      for (const key of claim.exclusive) exclusive.add(key);
    };
    this.#running.forEach(hold);
    let busy = [...this.#running].filter(({ isAsleep }) => !isAsleep).length;
    for (const job of this.#queue) {
      if (this.#running.size >= this.#limits.runs || busy >= this.#limits.busy || exclusive.has(MACHINE)) break;
      const isFree = !job.claim.shared.some((key) => exclusive.has(key)) &&
        !job.claim.exclusive.some((key) => exclusive.has(key) || shared.has(key));
      // One that has to wait keeps its place, or later ones could keep it waiting for ever.
      hold(job);
      if (!isFree) continue;
      this.#running.add(job);
      busy++;
      job.start();
    }
    this.#queue = this.#queue.filter((job) => !this.#running.has(job));
    if (this.#running.size > 1) { for (const job of this.#running) job.isCrowded = true; }
  }
}
