import type { VerdictRules } from "../../rules/rule_set/verdict_rules.ts";
import type { Attempt } from "./attempt.ts";
import { amongMoreThan, callersOf, firstCallersOf, overlapOf } from "./callers.ts";
import type { Check, Offence } from "./checks/check.ts";
import { CHECKS } from "./checks/list.ts";
import { type CallName, Findings, firstEntries, type KeptFinding } from "./findings.ts";

/** At this many attempts, the older half is judged for good and forgotten. */
const MAX_ATTEMPTS = 512;
const MAX_UNCERTAIN = 4096;

export interface Charge extends Offence {
  check: Check;
  call: CallName;
}

/**
 * The attempts of one call of which one has gone wrong. A later request can change what the earlier ones mean, and a
 * shared store gives them out of order, so they are kept and judged together.
 */
export class CallHistory {
  readonly call: CallName;
  rules: VerdictRules;
  /** Whether it has ever looked guilty where one caller's attempts could not be told from another's. */
  isInDoubt = false;
  #attempts: Attempt[] = [];
  /** The most attempts that were under way at once, among those that are forgotten. */
  #overlap = 0;
  /** How many callers it had at first, once those attempts are forgotten. */
  #firstCallers?: number;
  /** For each check, the attempts that are part of an offence that has been settled. */
  #counted?: Map<Check, Set<Attempt>>;
  /** Offences of forgotten attempts that a key could yet clear, by each such key. */
  #uncertain?: Map<number, Charge>;

  constructor(call: CallName, rules: VerdictRules) {
    this.call = call;
    this.rules = rules;
  }

  /** Roughly its memory, in attempts. */
  get size(): number {
    return 4 + this.#attempts.length + 3 * (this.#uncertain?.size ?? 0);
  }

  get isFull(): boolean {
    return this.#attempts.length >= MAX_ATTEMPTS;
  }

  /** Whether a retry may still come, at this time since the epoch. */
  awaitsRetry(now: number): boolean {
    const { failed, deadline } = this.#attempts.at(-1)!;
    return failed && now <= deadline;
  }

  add(attempt: Attempt): void {
    this.#attempts.push(attempt);
    for (const key of attempt.keys) {
      for (const cleared of this.#uncertain?.get(key)?.clearedBy ?? []) this.#uncertain!.delete(cleared);
    }
  }

  /** What there is against the client, as things stand. */
  charges(): Charge[] {
    return [...new Set(this.#uncertain?.values()), ...this.#judge().filter((charge) => !this.#isCounted(charge))];
  }

  /** Forgets the older half of the attempts, and gives the charges that are thereby settled. */
  trim(): Charge[] {
    const charges = this.#judge();
    this.#overlap = Math.max(this.#overlap, overlapOf(this.#attempts));
    this.#firstCallers ??= firstCallersOf(this.#attempts);
    const forgotten = new Set(this.#attempts.splice(0, MAX_ATTEMPTS / 2));
    const old = charges.filter(({ attempts }) => forgotten.has(attempts[0]));
    const settled = old.filter((charge) => !this.#isCounted(charge));
    this.#counted = new Map(CHECKS.map((check) => [check, new Set()]));
    for (const { check, attempts } of old) for (const attempt of attempts) this.#counted.get(check)!.add(attempt);
    const uncertain = this.#uncertain ??= new Map();
    const certain: Charge[] = [];
    for (const charge of settled) {
      if (!charge.clearedBy?.length || uncertain.size >= MAX_UNCERTAIN) certain.push(charge);
      else for (const key of charge.clearedBy) uncertain.set(key, charge);
    }
    return certain;
  }

  /** A run that goes on past a trim is found again, from its middle. */
  #isCounted({ check, attempts: [first, second] }: Charge): boolean {
    const counted = this.#counted?.get(check);
    return counted !== undefined && counted.has(first) && counted.has(second);
  }

  #judge(): Charge[] {
    const { call, rules } = this;
    const { expect } = rules;
    const attempts = this.#attempts.sort((a, b) => a.start - b.start);
    // Each check outweighs all those after it.
    const blame = (next: Attempt, caller: readonly Attempt[]): number =>
      CHECKS.reduce((sum, check) => 2 * sum + Number(check.blames?.(next, caller, expect) ?? 0), 0);
    const callers = callersOf(attempts, blame, this.#overlap);
    const overlap = Math.max(this.#overlap, overlapOf(attempts));
    const hasCompany = amongMoreThan(1, attempts, this.#overlap);
    const isInCrowd = amongMoreThan(this.#firstCallers ?? firstCallersOf(attempts), attempts, this.#overlap);
    const evidence = { attempts, callers, overlap, hasCompany, isInCrowd, expect };
    return CHECKS.flatMap((check) => {
      const offences = check.find(evidence);
      if (offences.length === 0 || rules.ignores(check.kind, call)) return [];
      this.isInDoubt ||= offences.some(({ isDoubtful }) => isDoubtful);
      return offences.filter(({ isDoubtful }) => !isDoubtful).map((one) => ({ ...one, check, call }));
    });
  }
}

/** Charges as findings, merged. */
export function findingsOf(charges: readonly Charge[]): KeptFinding[] {
  return [
    ...new Findings(charges.map(({ check: { kind }, call, what, attempts }) => (
      { kind, call, what, count: 1, entries: firstEntries(attempts.map(({ id }) => id)) }
    ))),
  ];
}
