import Module from "node:module";
import { emit } from "../channel.ts";

// deno-lint-ignore no-explicit-any
type Method = (...args: any[]) => any;

/** Says that a runner is left alone, so that its command counts as one test. */
export function standAside(runner: string): void {
  emit({
    type: "note",
    message: `This release of ${runner} is not one that the probe fits, so its tests cannot be told apart.`,
  });
}

export function hasMethods(target: unknown, ...names: string[]): boolean {
  return names.every((name) => typeof (target as Record<string, unknown> | undefined)?.[name] === "function");
}

/** Calls `listener` ahead of a method. */
export function before<Target extends Record<Name, Method>, Name extends keyof Target>(
  target: Target,
  name: Name,
  listener: (self: Target, ...args: Parameters<Target[Name]>) => void,
): void {
  around(target, name, (self, args, proceed) => {
    listener(self, ...args);
    return proceed(...args);
  });
}

/** Replaces a method by one that may call it. */
export function around<Target extends Record<Name, Method>, Name extends keyof Target>(
  target: Target,
  name: Name,
  replacement: (self: Target, args: Parameters<Target[Name]>, proceed: Target[Name]) => ReturnType<Target[Name]>,
): void {
  const original = target[name];
  target[name] = function (this: Target, ...args: Parameters<Target[Name]>) {
    return replacement(this, args, original.bind(this) as Target[Name]);
  } as Target[Name];
}

interface LoadedModule<Exports> {
  exports: Exports;
  filename: string;
  require(id: string): unknown;
}

const watched: [RegExp, (module: LoadedModule<never>) => void][] = [];

/** Calls `listener` when a CommonJS file whose path matches has run, and before anything else gets its exports. */
export function onLoad<Exports>(path: RegExp, listener: (module: LoadedModule<Exports>) => void): void {
  if (watched.push([path, listener]) > 1) return;
  const prototype = Module.prototype as unknown as { load(file: string): void };
  const { load } = prototype;
  prototype.load = function (this: LoadedModule<never>, file) {
    load.call(this, file);
    for (const [path, listener] of watched) if (path.test(file.replaceAll("\\", "/"))) listener(this);
  };
}

/** The same function, which calls `listener` first. The trap is a getter, so that no frame of ours is on its stack. */
export function announced<Body extends Method>(body: Body, listener: () => void): Body {
  return new Proxy(body, {
    get apply() {
      return void listener();
    },
    // Runners read a function's source for the names of its fixtures.
    get: (target, key) => key === "toString" ? () => target.toString() : Reflect.get(target, key),
  });
}
