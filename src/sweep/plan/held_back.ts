import { parseTarget } from "../../net/http/target.ts";
import type { Observation, TestId } from "../observation.ts";
import type { RemoteCalls } from "../runners/remote_calls.ts";
import type { RunRequest, TestRunner } from "../runners/runner.ts";
import { Unsweepable } from "../unsweepable.ts";
import type { NotSwept } from "./not_swept.ts";

/** No recording can stand in for a write that goes round the proxy to a remote host, so its test runs only once. */
export class HeldBack implements TestRunner {
  readonly tests: Map<TestId, NotSwept> = new Map();
  readonly #runner: TestRunner;
  readonly #remote: Pick<RemoteCalls, "isProtected">;
  #first?: Observation;

  constructor(runner: TestRunner, remote: Pick<RemoteCalls, "isProtected">) {
    this.#runner = runner;
    this.#remote = remote;
  }

  /** Rejects with `Unsweepable` if no run can do without such a write. */
  async run(request: RunRequest): Promise<Observation> {
    const run = await this.#runner.run(this.tests.size > 0 ? this.#without(request) : request);
    if (!this.#first) this.#learn(this.#first = run);
    return run;
  }

  #without(request: RunRequest): RunRequest {
    const tests = (request.tests ?? this.#first!.tests).filter(({ id }) => !this.tests.has(id));
    return { ...request, tests: tests.map(({ id, file }) => ({ id, file })) };
  }

  #learn({ strayWrites }: Observation): void {
    for (const { origin, why, test } of strayWrites) {
      const site = parseTarget(origin);
      if (!this.#remote.isProtected(site)) continue;
      const detail = `${why}; --live ${site.host} allows that`;
      if (test === null) {
        throw new Unsweepable(`Each trial would write to ${site.host} again, round the proxy: ${detail}.`);
      }
      this.tests.set(test, { what: test, why: `its trials would write to a real host (${detail})`, site: null });
    }
  }
}
