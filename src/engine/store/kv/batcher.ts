/**
 * Gathers the jobs that arrive together, or while a call to the store is under way, into one call. So the cost in calls
 * falls as the load rises. Jobs with one key stay in order, and are never in two runs at once.
 */
export class Batcher<Job> {
  readonly #limits: { keysARun: number; runsAtOnce: number };
  readonly #run: (jobsByKey: Job[][]) => Promise<void>;
  readonly #waiting = new Map<string, Job[]>();
  readonly #busy = new Set<string>();
  #runs = 0;
  #isDue = false;

  /** `run` must settle its jobs itself, and not reject. */
  constructor(limits: { keysARun: number; runsAtOnce: number }, run: (jobsByKey: Job[][]) => Promise<void>) {
    this.#limits = limits;
    this.#run = run;
  }

  add(key: string, job: Job): void {
    const jobs = this.#waiting.get(key) ?? [];
    jobs.push(job);
    this.#waiting.set(key, jobs);
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => this.#start());
  }

  #start(): void {
    this.#isDue = false;
    while (this.#runs < this.#limits.runsAtOnce) {
      const taken = this.#take();
      if (taken.size === 0) return;
      this.#runs++;
      this.#run([...taken.values()]).then(() => {
        for (const key of taken.keys()) this.#busy.delete(key);
        this.#runs--;
        this.#start();
      });
    }
  }

  #take(): Map<string, Job[]> {
    const taken = new Map<string, Job[]>();
    for (const [key, jobs] of this.#waiting) {
      if (this.#busy.has(key)) continue;
      this.#waiting.delete(key);
      this.#busy.add(key);
      if (taken.set(key, jobs).size === this.#limits.keysARun) break;
    }
    return taken;
  }
}
