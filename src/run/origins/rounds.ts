import type { ProbeEvent } from "../probes/protocol.ts";

/** A test's id in one of the rounds of a run that repeats it, from 1. */
export function idInRound(id: string, round: number): string {
  return round === 1 ? id : `${id} (run ${round})`;
}

/** A probe repeats a test under its own id. This gives each round another, so that rules and results tell them apart. */
export class Rounds {
  readonly #rounds = new Map<string, number>();

  renamed(event: ProbeEvent): ProbeEvent {
    if (!("test" in event) || event.test === undefined) return event;
    if (event.type !== "test-start") return { ...event, test: this.#current(event.test) };
    this.#rounds.set(event.test, (this.#rounds.get(event.test) ?? 0) + 1);
    return { ...event, test: this.#current(event.test), parent: event.parent && this.#current(event.parent) };
  }

  #current(id: string): string {
    return idInRound(id, this.#rounds.get(id) ?? 1);
  }
}
