import type { Origin } from "../../base/origin.ts";
import { wallClock } from "../../base/wall_clock.ts";
import type { Frame, ProbeEvent, TestError } from "../probes/protocol.ts";
import type { PlacedError, ProbeReport, SeenPage, Timer } from "../probes/report.ts";

const MAX = { uncaught: 10, pages: 1000, logs: 500, timers: 1000, frames: 100, causes: 10, message: 10_000 };

type Place = (frames: readonly Frame[]) => Pick<Origin, "sites" | "testSite">;

/** What a run's processes showed beside their tests' results: errors that nothing caught, log lines, timers and pages. */
export class Symptoms {
  readonly #place: Place;
  readonly #uncaught: PlacedError[] = [];
  readonly #pages: SeenPage[] = [];
  readonly #logs: string[] = [];
  readonly #timers = new Map<string, Timer>();
  #testThrewAt?: number;

  constructor(place: Place) {
    this.#place = place;
  }

  get report(): Pick<ProbeReport, "uncaught" | "testThrewAt" | "logs" | "timers" | "pages"> {
    const [uncaught, timers] = [this.#uncaught, [...this.#timers.values()]];
    return { uncaught, testThrewAt: this.#testThrewAt, logs: this.#logs, timers, pages: this.#pages };
  }

  placed(error: TestError): PlacedError {
    const short = <Thrown extends TestError["causes"][number]>(thrown: Thrown): Thrown => ({
      ...thrown,
      message: thrown.message.slice(0, MAX.message),
      frames: thrown.frames.slice(0, MAX.frames),
    });
    return { ...short(error), causes: error.causes.slice(0, MAX.causes).map(short), ...this.#place(error.frames) };
  }

  add(event: Extract<ProbeEvent, { type: "uncaught" | "log" | "timer" }>): void {
    if (event.type === "log") {
      if (this.#logs.length < MAX.logs) this.#logs.push(event.message.slice(0, MAX.message));
    } else if (event.type === "timer") this.#addTimer(event);
    else if (this.#isThrownByTest(event.error)) this.#testThrewAt ??= wallClock();
    else if (!this.#isTests(event.frames) && this.#uncaught.length < MAX.uncaught) {
      this.#uncaught.push(this.placed(event.error));
    }
  }

  addPage({ test, errors, view }: Extract<ProbeEvent, { type: "page" }>): void {
    const placed = errors.map(({ frames, ...error }) => ({ ...error, site: this.#place(frames).sites[0] }));
    if (this.#pages.length < MAX.pages) this.#pages.push({ test, errors: placed, view });
  }

  #addTimer({ pid, id, ms, isSleep, frames = [] }: Extract<ProbeEvent, { type: "timer" }>): void {
    const key = `${pid} ${id}`;
    const known = this.#timers.get(key);
    if (known) known.clearedAt = wallClock();
    else if (ms !== undefined && this.#timers.size < MAX.timers && this.#place(frames).sites.length > 0) {
      this.#timers.set(key, { ms, isSleep, setAt: wallClock() });
    }
  }

  /** An assertion's innermost frames are its library's. */
  #isThrownByTest({ isAssertion, frames }: TestError): boolean {
    return this.#isTests(isAssertion ? frames : frames.slice(0, 1));
  }

  #isTests(frames: readonly Frame[]): boolean {
    const { sites, testSite } = this.#place(frames);
    return sites.length === 0 && testSite !== null;
  }
}
