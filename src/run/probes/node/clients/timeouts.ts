import { wrap } from "../guard.ts";

const limits = new WeakMap<object, number>();

/** The time that a signal allows, if it came from `AbortSignal.timeout`. Any other may fire at any time, or never. */
export function limitOf(signal: unknown): number | undefined {
  return limits.get(signal as object);
}

export function shortest(...limits: (number | null | undefined)[]): number | undefined {
  const known = limits.filter((limit): limit is number => Boolean(limit));
  return known.length > 0 ? Math.min(...known) : undefined;
}

export function hookSignals(): void {
  const remember = (name: "timeout" | "any", limit: (given: never) => number | undefined) =>
    wrap(AbortSignal, name, (create) =>
      function (this: unknown, ...args: [never]) {
        const signal = Reflect.apply(create, this, args);
        const ms = limit(args[0]);
        if (ms) limits.set(signal, ms);
        return signal;
      });
  remember("timeout", (ms: number) => ms);
  remember("any", (signals: unknown) => Array.isArray(signals) ? shortest(...signals.map(limitOf)) : undefined);
}
