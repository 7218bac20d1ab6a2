export type Fields = Record<string, string | number | boolean | null | undefined>;

export interface Log {
  /** Something that the operator should know. */
  warn(message: string): void;
  /** One `key=value` line. Absent unless verbose, so that callers build no fields for nothing. */
  event?(name: string, fields: Fields): void;
}

export function consoleLog(verbose = false): Log {
  const event = (name: string, fields: Fields): void => {
    const pairs = Object.entries({ ts: new Date().toISOString(), event: name, ...fields });
    console.log(
      pairs.filter(([, value]) => value !== undefined).map(([key, value]) => `${key}=${quoted(value)}`).join(" "),
    );
  };
  return { warn: (message) => console.error(`chaos-edge: ${printable(message)}`), event: verbose ? event : undefined };
}

/** For warnings that traffic can cause in floods: gives each at most once in ten seconds. */
export function seldom(warn: Log["warn"]): Log["warn"] {
  const said = new Map<string, number>();
  return (message) => {
    if (performance.now() - (said.get(message) ?? -Infinity) < 10_000) return;
    said.set(message, performance.now());
    warn(message);
  };
}

/** Keeps a user's text from steering the terminal. Line ends stay. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function quoted(value: unknown): string {
  const text = String(value);
  return /^[^\s"=\p{Cc}]+$/u.test(text) ? text : printable(JSON.stringify(text));
}
