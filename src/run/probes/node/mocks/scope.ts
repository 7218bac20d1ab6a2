let current = globalThis;

/** The globals that the tests see, which under Jest are not the probe's. */
export const scope = (): typeof globalThis => current;

export function enterScope(globals: object): void {
  current = globals as typeof globalThis;
}
