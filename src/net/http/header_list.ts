/** Headers by lower-case name. Only `set-cookie` is a list, because its lines cannot be joined (RFC 9110, 5.3). */
export type HeaderObject = Record<string, string | string[]>;

export const HEADER_NAME = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
export const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/**
 * Headers as they crossed the wire: order, letter case and repeats are kept, which `Headers` cannot do.
 * An edit replaces `raw` and never mutates it, so the journal can keep a reference in place of a copy.
 */
export class HeaderList {
  /** Names and values, alternating. */
  raw: readonly string[];
  #setNames?: string[];

  constructor(raw: readonly string[] = []) {
    this.raw = raw;
  }

  static from(entries: Iterable<readonly [string, string | readonly string[]]>): HeaderList {
    const raw: string[] = [];
    for (const [name, values] of entries) {
      if (typeof values === "string") raw.push(name, values);
      else for (const value of [values].flat()) raw.push(name, value);
    }
    return new HeaderList(raw);
  }

  /** On Deno, iterating would cost seven times as much. */
  static fromWeb(headers: Headers): HeaderList {
    const raw: string[] = [];
    headers.forEach((value, name) => raw.push(name, value));
    return new HeaderList(raw);
  }

  /** All lines of this name, joined. */
  get(name: string): string | undefined {
    const { raw } = this;
    let joined: string | undefined;
    for (let i = 0; i < raw.length; i += 2) {
      if (!sameName(raw[i], name)) continue;
      joined = joined === undefined ? raw[i + 1] : joined + separator(name) + raw[i + 1];
    }
    return joined;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  append(name: string, value: string): void {
    const raw = this.raw.slice();
    raw.push(name, value);
    this.raw = raw;
  }

  set(name: string, value: string | readonly string[]): void {
    if (this.has(name)) this.delete(name);
    if (typeof value === "string") this.append(name, value);
    else this.raw = this.raw.concat(value.flatMap((line) => [name, line]));
    (this.#setNames ??= []).push(name);
  }

  /** Whether `set` has been called for this name, even with the value that it had. */
  wasSet(name: string): boolean {
    return this.#setNames?.some((other) => sameName(other, name)) ?? false;
  }

  delete(name: string): void {
    this.edit(name, () => undefined);
  }

  /** Removes the lines of many names, given in lower case, in one pass. */
  deleteAll(names: ReadonlySet<string>): void {
    if (names.size > 0) this.raw = this.raw.filter((_, i, raw) => !names.has(raw[i - i % 2].toLowerCase()));
  }

  /** Rewrites each line of this name where it stands; `undefined` removes the line. */
  edit(name: string, rewrite: (value: string) => string | undefined): void {
    const raw: string[] = [];
    for (let i = 0; i < this.raw.length; i += 2) {
      const [key, old] = [this.raw[i], this.raw[i + 1]];
      const value = sameName(key, name) ? rewrite(old) : old;
      if (value !== undefined) raw.push(key, value);
    }
    this.raw = raw;
  }

  *[Symbol.iterator](): Generator<[string, string]> {
    const { raw } = this;
    for (let i = 0; i < raw.length; i += 2) yield [raw[i], raw[i + 1]];
  }

  toObject(): HeaderObject {
    const found = new Map<string, string | string[]>();
    for (const [key, value] of this) {
      const name = key.toLowerCase();
      const before = found.get(name);
      if (Array.isArray(before)) before.push(value);
      else if (name === "set-cookie") found.set(name, [value]);
      else found.set(name, before === undefined ? value : before + separator(name) + value);
    }
    return Object.fromEntries(found);
  }
}

function sameName(a: string, b: string): boolean {
  const last = a.length - 1;
  // Names of one length mostly differ in their last letter, and lower-casing is costly.
  if (a.length !== b.length || (a.charCodeAt(last) | 0x20) !== (b.charCodeAt(last) | 0x20)) return false;
  return a === b || a.toLowerCase() === b.toLowerCase();
}

function separator(name: string): string {
  return sameName(name, "cookie") ? "; " : ", ";
}
