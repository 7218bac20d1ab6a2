const latest = new Map<unknown, object>();

/**
 * Holds on to the latest object of a class that lives for one request. When the process has been idle, V8 collects the
 * hidden class of which no object is left, and throws away all the code that it had compiled for it. The next burst of
 * traffic would then run at half speed for some seconds. `kind` separates objects of one class that differ inside.
 */
export function keepShape<T extends object>(object: T, kind: unknown = object.constructor): T {
  latest.set(kind, object);
  return object;
}
