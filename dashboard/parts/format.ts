const numbers = new Intl.NumberFormat("en");
const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

export function count(n: number): string {
  return numbers.format(n);
}

export function counted(n: number, noun: string): string {
  return `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toPrecision(3))} s`;
  return ms < 3_600_000 ? `${Math.round(ms / 60_000)} min` : `${Number((ms / 3_600_000).toFixed(1))} h`;
}

/** As a clock shows it: `4:05`, `23:59:59`. */
export function countdown(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [hours, rest] = [Math.floor(seconds / 3600), new Date(seconds * 1000).toISOString().slice(14, 19)];
  return hours > 0 ? `${hours}:${rest}` : rest.replace(/^0/, "");
}

export function shortList(phrases: string[]): string {
  return phrases.length > 4 ? `${phrases.slice(0, 3).join(", ")} and ${phrases.length - 3} more` : phrases.join(", ");
}

export function timeOfDay(at: string | number): string {
  return clock.format(new Date(at));
}

export function dateAndTime(at: string): string {
  return calendar.format(new Date(at));
}

const SPELLINGS: Record<string, string> = {
  ms: "Time",
  ca: "CA",
  cors: "CORS",
  grpc: "gRPC",
  http2: "HTTP/2",
  sse: "SSE",
  websocket: "WebSocket",
};

/** `p99Ms` as "P99", `failFirstN` as "Fail first N". A field shows its unit apart from its name. */
export function inWords(name: string): string {
  if (Object.hasOwn(SPELLINGS, name)) return SPELLINGS[name];
  const words = name.replace(/(?<=.)Ms$/, "").replace(/(?<=[a-z\d])[A-Z]+/g, " $&")
    .replace(/ [A-Z](?=[a-z])/g, (start) => start.toLowerCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function bytes(n: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, n)) / 10));
  return power === 0 ? `${count(n)} B` : `${count(Number((n / 1024 ** power).toFixed(1)))} ${"KMG"[power - 1]}iB`;
}
