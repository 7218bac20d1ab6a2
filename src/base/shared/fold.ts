/** The form in which names are compared: `fail_randomly`, `Fail-Randomly` and `failRandomly` are one. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, "");
}
