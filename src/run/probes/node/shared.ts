import os from "node:os";

/**
 * One value for the whole thread. The probe may be loaded twice, and a runner's sandbox has globals of its own, but all get
 * the same built-in modules.
 */
export function shared<Value>(name: string, create: () => Value): Value {
  const key = Symbol.for(`chaos-edge.${name}`);
  if (!(key in os)) Object.defineProperty(os, key, { value: create() });
  return Reflect.get(os, key);
}
