import { hash } from "../hash.ts";
import packages from "../packages.cts";

/**
 * Gives back their digits to numbers that a double cannot hold, such as 64-bit ids, and their spelling to `1.0`:
 * wherever the same number still stands in the same place, or a large one has moved and can only be one of the source's.
 */
export function restoreNumbers(source: string, result: string): string {
  const byPlace = new Map<number, string>();
  const byValue = new Map<number, string | undefined>();
  eachNumber(source, (literal, place) => {
    const value = Number(literal);
    if (String(value) !== literal) byPlace.set(place, literal);
    if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return;
    byValue.set(value, byValue.has(value) && byValue.get(value) !== literal ? undefined : literal);
  });
  if (byPlace.size === 0) return result;
  let restored = "";
  let copied = 0;
  eachNumber(result, (literal, place, offset) => {
    const here = byPlace.get(place);
    const original = here && JSON.stringify(Number(here)) === literal ? here : byValue.get(Number(literal));
    if (original === undefined) return;
    restored += result.slice(copied, offset) + original;
    copied = offset + literal.length;
  });
  return restored + result.slice(copied);
}

/**
 * Visits `null` too, which is what a number beyond the range of a double is written as. A place is the hash of its path,
 * since the paths themselves could be far longer than the document.
 */
function eachNumber(json: string, found: (literal: string, place: number, offset: number) => void): void {
  const open = [{ place: 0, index: 0, member: undefined as number | undefined }];
  const next = (): number => {
    const parent = open.at(-1)!;
    return parent.member ?? hash(String(parent.index++), parent.place);
  };
  const enter = (): void => void open.push({ place: next(), index: 0, member: undefined });
  const leave = (): void => void open.pop();
  packages.jsonc().visit(json, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty: (name) => void (open.at(-1)!.member = hash(`.${name}`, open.at(-1)!.place)),
    onLiteralValue(value, offset, length): void {
      const place = next();
      if (typeof value === "number" || value === null) found(json.slice(offset, offset + length), place, offset);
    },
  });
}
