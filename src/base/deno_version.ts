/** Whether this is Deno, at a release older than `version`. */
export function isDenoBefore(version: string): boolean {
  if (!("Deno" in globalThis)) return false;
  const rank = (text: string): number => text.split(".", 3).reduce((sum, part) => sum * 1000 + parseInt(part), 0);
  return rank(Deno.version.deno) < rank(version);
}
