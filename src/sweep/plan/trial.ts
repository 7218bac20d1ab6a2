import type { TrafficRecord } from "../../engine/journal/record.ts";
import type { Form, SweepFault } from "../faults/fault.ts";
import { situationOf } from "../faults/situation.ts";
import type { SweptCall } from "./calls.ts";

export interface Injection {
  readonly call: SweptCall;
  readonly fault: SweepFault;
  readonly form: Form;
}

/** An injection, and its call as the trial's test makes it without that fault. */
export interface Aimed extends Injection {
  readonly sample: TrafficRecord;
  /** The test's requests before that one. */
  readonly before: readonly TrafficRecord[];
  /** How many requests the test sends for that one call, if more than one. */
  readonly copies?: number;
  /** For a TCP service: the size by which its message is known, if that is the same in every run. */
  readonly bytes?: number;
}

/** One run of a test, under one fault or several. */
export interface Trial<Fault extends Injection = Injection> {
  /** The same from run to run: `GET /primary hang + GET /backup error`. */
  readonly id: string;
  readonly faults: readonly Fault[];
  /** How many of them are only there to reveal the last one's call, as a fallback. */
  readonly revealing: number;
}

/** Also the name of its rule. */
function injectionId({ call: { endpoint, number }, fault }: Injection): string {
  return `${endpoint.id} ${fault.name}${number > 1 ? `@${number}` : ""}`;
}

/** What meets a fault, for people: `GET /bans/:id (call 2)`. */
export function subjectOf(endpoint: string, number = 1): string {
  return number > 1 ? `${endpoint} (call ${number})` : endpoint;
}

export function trialOf<Fault extends Injection>(faults: readonly Fault[], revealing = 0): Trial<Fault> {
  return { id: faults.map(injectionId).join(" + "), faults, revealing };
}

/** The faults that a trial is about. */
export function testedBy<Fault>({ faults, revealing }: { faults: readonly Fault[]; revealing: number }): Fault[] {
  return faults.slice(revealing);
}

/** A rule's name has a limit, and an endpoint has none. */
export function ruleName(injection: Injection, index: number): string {
  const id = injectionId(injection);
  return id.length <= 200 ? id : `fault ${index + 1}: ${injection.fault.name}`;
}

/** A trial for each call and each fault that can apply to it, on top of `under`. Writes come first, and extra calls last. */
export function planTrials(
  calls: readonly SweptCall[],
  faults: readonly SweepFault[],
  under: readonly Injection[] = [],
): Trial[] {
  const rank = ({ isExtra, endpoint }: SweptCall): number => 2 * Number(isExtra) + Number(!endpoint.write);
  return calls.toSorted((a, b) => rank(a) - rank(b))
    .flatMap((call) => faults.flatMap((fault) => injectionOf(call, fault) ?? []))
    .map((injection) => trialOf([...under, injection], under.length));
}

/** An outage hits every call from the same caller, so only the first needs a trial for it. */
export function injectionOf(call: SweptCall, fault: SweepFault): Injection | undefined {
  if (call.end) {
    const form = fault.onTcp?.(call.endpoint.owner.service!);
    return form && { call, fault, form: { ...form, words: `${form.words} the test's ${call.end} exchange` } };
  }
  const form = call.isExtra && fault.course === "lasts"
    ? undefined
    : fault.form(situationOf(call.occurrences[0].record));
  return form && { call, fault, form };
}

/** The same trial, with its last fault in another form. */
export function inForm({ id, faults, revealing }: Trial, form: Form): Trial {
  return { id, revealing, faults: faults.with(-1, { ...faults.at(-1)!, form }) };
}

/** The order to run them in: one fault on every call before a second on any, and the slow faults last. */
export function breadthFirst(trials: readonly Trial[], faults: readonly SweepFault[]): Trial[] {
  const rank = (trial: Trial): number => {
    const { fault } = trial.faults.at(-1)!;
    return [undefined, "pauses", "timeout"].indexOf(fault.wait) * faults.length + faults.indexOf(fault);
  };
  return trials.toSorted((a, b) => rank(a) - rank(b));
}
