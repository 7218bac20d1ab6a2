import type { Entry } from "../../src/api.ts";
import { isFaulted, kindOf, targetOf } from "./kind.ts";

type Test = (entry: Entry) => boolean;

export const SCOPES = {
  all: "All requests",
  faulted: "With faults",
  injected: "Injected failures",
  real: "Real errors",
};

export type Scope = keyof typeof SCOPES;

const FIELDS = new Map<string, (value: string) => Test>(Object.entries({
  id: anyOf((id) => (entry) => String(entry.id) === id),
  method: anyOf((method) => (entry) => entry.method.toLowerCase() === method),
  status: anyOf((status) => (entry) => String(entry.status ?? "none").startsWith(status.replace(/x+$/, ""))),
  version: anyOf((version) => (entry) => String(entry.version) === version),
  fault: anyOf((name) => firedWith("fault", name)),
  rule: (id: string) => firedWith("rule", id),
}));

function anyOf(make: (value: string) => Test): (values: string) => Test {
  return (values) => {
    const tests = values.split(",").filter(Boolean).map(make);
    return (entry) => tests.some((test) => test(entry));
  };
}

function firedWith(key: "fault" | "rule", wanted: string): Test {
  return ({ faults }) => faults.some((note) => !note.skipped && note[key].toLowerCase() === wanted);
}

const searchable = new WeakMap<Entry, string>();

function textOf(entry: Entry): string {
  let text = searchable.get(entry);
  if (text === undefined) {
    const faults = entry.faults.flatMap(({ fault, rule, skipped }) => skipped ? [] : [fault, rule]);
    text = [entry.method, targetOf(entry), entry.operation, entry.status, entry.outcome, ...faults].join(" ")
      .toLowerCase();
    searchable.set(entry, text);
  }
  return text;
}

/** Every term must hold: `word`, `"a phrase"` or `field:value`, each reversed by a `-`. None is needed for no filter. */
export function compileFilter(text: string, scope: Scope): Test | undefined {
  const tests: Test[] = [];
  if (scope !== "all") tests.push(scope === "faulted" ? isFaulted : (entry) => kindOf(entry) === scope);
  for (
    const [, not, field, quoted, bare] of text.toLowerCase().matchAll(/(-?)(?:(\w+):)?(?:"((?:\\.|[^"])*)"|(\S*))/g)
  ) {
    const value = quoted?.replace(/\\(.)/g, "$1") ?? bare;
    if (!value) continue;
    const word = field ? `${field}:${value}` : value;
    const test = FIELDS.get(field)?.(value) ?? ((entry: Entry) => textOf(entry).includes(word));
    tests.push(not ? (entry) => !test(entry) : test);
  }
  return tests.length > 0 ? (entry) => tests.every((test) => test(entry)) : undefined;
}

export function ruleFilter(id: string): string {
  return `rule:"${id.replace(/["\\]/g, "\\$&")}"`;
}
