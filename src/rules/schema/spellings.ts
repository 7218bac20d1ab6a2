// How people type values. Each reader gives the plain value, or its input back for the schema to refuse.
import { DEMO } from "../../net/http/target.ts";
import { isTcpUrl } from "../../base/shared/tcp_url.ts";

/** A number or boolean whose source text is not how it prints (`1.10`, `007`, `True`), so text options keep the text. */
export class Spelled {
  readonly value: number | boolean;
  readonly source: string;

  constructor(value: number | boolean, source: string) {
    this.value = value;
    this.source = source;
  }

  static ifNeeded(value: unknown, source: string): unknown {
    const scalar = typeof value === "number" || typeof value === "boolean";
    return scalar && String(value) !== source ? new Spelled(value, source) : value;
  }
}

export function plain(value: unknown): unknown {
  return value instanceof Spelled ? value.value : value;
}

export function readText(value: unknown): unknown {
  if (value instanceof Spelled) return value.source;
  return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
}

export function readBoolean(value: unknown): unknown {
  if (typeof value !== "string") return plain(value);
  return /^\s*(true|yes|on)\s*$/i.test(value) ? true : /^\s*(false|no|off)\s*$/i.test(value) ? false : value;
}

/** The unit takes whatever is left, line ends too, so that a match never backtracks. */
const QUANTITY = /^([-+]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(.*)$/s;

function units(table: Record<string, number>): Map<string, number> {
  return new Map(Object.entries(table).flatMap(([names, scale]) => names.split(" ").map((name) => [name, scale])));
}

const TIME = units({
  "ms msec millisecond milliseconds": 1,
  "s sec secs second seconds": 1e3,
  "m min mins minute minutes": 6e4,
  "h hr hour hours": 36e5,
});
const SIZE = units({ "b byte bytes": 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 });
const SHARE = units({ "%": 0.01 });

export function readNumber(value: unknown, scales?: Map<string, number>): unknown {
  if (typeof value !== "string") return plain(value);
  const [, digits, unit] = QUANTITY.exec(value.trim().toLowerCase()) ?? [];
  if (digits === undefined) return value;
  const number = Number(digits.replaceAll("_", ""));
  if (unit === "") return number;
  const scale = scales?.get(unit);
  // Rounding takes off the binary error that makes 1.1 × 1000 more than 1100.
  return scale === undefined ? value : Number((number * scale).toPrecision(15));
}

function readUrl(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const text = value.trim();
  if (text.toLowerCase() === DEMO) return DEMO;
  // `http:/host` is a slip and not a host named "http", and `4000` is a port and not an address.
  if (/^https?[:/](?!\/\/)|^\d*$/i.test(text)) return text;
  const url = text.includes("://") ? text : `http://${text}`;
  const inLowerCase = (_: string, scheme: string, credentials = "", host = ""): string =>
    scheme.toLowerCase() + credentials + host.toLowerCase();
  const tidy = url.replace(/^([^/]*\/\/)([^/?]*@)?([^/?;]*)/, inLowerCase);
  // To another protocol's client, a slash may mean something.
  return isTcpUrl(tidy) && !tidy.startsWith("tcp:") ? tidy : tidy.replace(/(?<=[^/])\/+$/, "");
}

/** A host may be pasted as its URL. */
function readHost(value: unknown): unknown {
  if (typeof value !== "string") return plain(value);
  return value.trim().toLowerCase().replace(/^https?:\/\//, "").replace(/(:\*)?\/?$/, "").replace(/\.(?=(:\d+)?$)/, "");
}

/** Readers by `x-kind`. */
export const READERS: Record<string, (value: unknown) => unknown> = {
  time: (value) => readNumber(value, TIME),
  probability: (value) => readNumber(value, SHARE),
  size: (value) => readNumber(typeof value === "string" ? value.replace(/\/s$/i, "") : value, SIZE),
  url: readUrl,
  host: readHost,
  seed: plain,
  method: (value) => typeof value === "string" ? value.trim().toUpperCase() : value,
  lines: (value) => Array.isArray(value) ? value.map(readText) : readText(value),
  commas: (value) => Array.isArray(value) ? value.map(readText).join(",") : readText(value),
  // The Node original also takes a function as `{ transform }`.
  script: (value) =>
    typeof value === "object" && Object.keys(Object(value)).join() === "transform" ? Object(value).transform : value,
};
