let current = globalThis;

/** The globals that the tests see, which under Jest are not the probe's. */
export const scope = (): typeof globalThis => current;

export function enterScope(globals: object): void {
  current = globals as typeof globalThis;
}

/** Gives whether it could. Where msw has replaced an accessor, as a fake DOM's are, it leaves a property that is read-only. */
export function replaceGlobal(name: string, value: unknown): boolean {
  if (!Reflect.set(current, name, value)) Reflect.defineProperty(current, name, { value });
  return Reflect.get(current, name) === value;
}
