import { emit } from "./channel.ts";

let hasFailed = false;

/** Runs a piece of the probe inside the program's own call, where an error would become the program's. */
export function guarded<Result>(piece: () => Result): Result | undefined {
  try {
    return piece();
  } catch (error) {
    if (!hasFailed) emit({ type: "note", message: `The JavaScript probe may have missed calls, after ${error}` });
    hasFailed = true;
  }
}

// deno-lint-ignore no-explicit-any
type Method = (this: any, ...args: any[]) => any;

/** Replaces a function, and keeps its name, its length and what `util.promisify` looks for. */
export function wrap<Target extends Record<Name, Method>, Name extends keyof Target>(
  target: Target,
  name: Name,
  replace: (original: Target[Name]) => Method,
): void {
  const original = target[name];
  const { prototype: _, ...properties } = Object.getOwnPropertyDescriptors(original);
  target[name] = Object.defineProperties(replace(original), properties) as Target[Name];
}

/** Calls `listener` ahead of a method. */
export function watch<Target extends Record<Name, Method>, Name extends keyof Target>(
  target: Target,
  name: Name,
  listener: (self: Target, ...args: Parameters<Target[Name]>) => void,
): void {
  wrap(target, name, (original) =>
    function (this: Target, ...args: Parameters<Target[Name]>) {
      guarded(() => listener(this, ...args));
      return Reflect.apply(original, this, args);
    });
}
