import os from "node:os";

/**
 * One value for the whole thread. Each entry is a bundle with its own copy of these files, and may be loaded in a runner's
 * sandbox, which has globals of its own and the real built-in modules.
 */
export function shared<Value>(name: string, create: () => Value): Value {
  const key = Symbol.for(`chaos-edge.${name}`);
  if (!(key in os)) Object.defineProperty(os, key, { value: create() });
  return Reflect.get(os, key);
}
