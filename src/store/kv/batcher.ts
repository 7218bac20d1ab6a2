/**
 * Gathers the jobs that arrive while a write is under way into the next one, so that the cost in writes falls as the load
 * rises. Jobs with one key stay in order, and are never in two runs at once.
 */
export class Batcher<Job> {
  readonly #limits: { keysARun: number; runsAtOnce: number };
  readonly #run: (jobsByKey: Job[][]) => Promise<void>;
  readonly #waiting = new Map<string, Job[]>();
  readonly #busy = new Set<string>();
  #runs = 0;

  /** `run` must settle its jobs itself, and not reject. */
  constructor(limits: { keysARun: number; runsAtOnce: number }, run: (jobsByKey: Job[][]) => Promise<void>) {
    this.#limits = limits;
    this.#run = run;
  }

  add(key: string, job: Job): void {
    const jobs = this.#waiting.get(key) ?? [];
    jobs.push(job);
    this.#waiting.set(key, jobs);
    if (this.#runs < this.#limits.runsAtOnce && !this.#busy.has(key)) this.#drain();
  }

  async #drain(): Promise<void> {
    this.#runs++;
    for (let taken; (taken = this.#take()).size > 0;) {
      await this.#run([...taken.values()]);
      for (const key of taken.keys()) this.#busy.delete(key);
    }
    this.#runs--;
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
