/** `JSON.stringify` writes what `rawJSON` gives as it is. Node has these from 21 on. */
const { rawJSON, isRawJSON } = JSON as { rawJSON?(text: string): object; isRawJSON?(value: unknown): boolean };

/** A number in a form that JSON carries with every digit of its `source`, if there is one. */
export function exactNumber(value: number, source: string | undefined): number | object | undefined {
  if (!Number.isFinite(value)) return undefined;
  if (source === undefined) return value;
  // Many readers of JSON would round a long id, so the config has to choose between text and a shorter one.
  if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : undefined;
  const text = /^0[xo]/.test(source)
    ? BigInt(source).toString()
    : source.replace(/^\+/, "").replace(/^(-?)0*(?=\d)/, "$1").replace(/^(-?)\./, "$10.").replace(/\.(?!\d)/, "");
  return significantDigits(text) === significantDigits(String(value)) ? value : rawJSON?.(text);
}

/** For code, which has only doubles. */
export function withDoubles(data: unknown): unknown {
  if (isRawJSON?.(data)) return Number(JSON.stringify(data));
  if (typeof data !== "object" || data === null) return data;
  const isList = Array.isArray(data);
  if (!isList && Object.getPrototypeOf(data) !== Object.prototype) return data;
  const entries = Object.entries(data).map(([key, item]) => [key, withDoubles(item)]);
  return isList ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

function significantDigits(number: string): string {
  return /[1-9](\d*[1-9])?/.exec(number.split(/e/i)[0].replace(".", ""))?.[0] ?? "";
}
