import { Buffer } from "node:buffer";
import { toBytes, toText } from "../../../net/http/charset.ts";
import { fieldsAsObject, parseFields } from "../../../net/http/request_target.ts";

/** A URL-encoded form. A field that is written back as it was read keeps its bytes, whatever charset they are really in. */
export class Form {
  readonly #charset: string;
  readonly #fields: { name: string; value: string; source: string }[];

  constructor(text: string, charset: string) {
    this.#charset = charset;
    this.#fields = text.split("&").filter(Boolean).map((source) => {
      const [name, ...value] = source.split("=");
      return { name: this.#unescape(name), value: this.#unescape(value.join("=")), source };
    });
  }

  read(): Record<string, string | string[]> {
    return fieldsAsObject(parseFields(this.#fields.map(({ name, value }) => [name, value])));
  }

  write(fields: object): string {
    const sources = parseFields(this.#fields.map(({ name, value, source }) => [keyOf(name, value), source]).reverse());
    return Object.entries(fields).filter(([, values]) => values !== undefined).flatMap(([name, values]) =>
      [values].flat().map((item) => {
        const value = typeof item === "object" ? JSON.stringify(item) : String(item);
        return sources.get(keyOf(name, value))?.pop() ?? `${this.#escape(name)}=${this.#escape(value)}`;
      })
    ).join("&");
  }

  #unescape(text: string): string {
    const spaced = text.replaceAll("+", " ");
    if (!text.includes("%")) return spaced;
    const bytes = this.#bytesOf(spaced).replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
    return toText(Buffer.from(bytes, "latin1"), this.#charset);
  }

  #escape(text: string): string {
    const escaped = (byte: string): string => `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`;
    return this.#bytesOf(text).replace(/[^\w*. -]/g, escaped).replaceAll(" ", "+");
  }

  /** One character for each byte. */
  #bytesOf(text: string): string {
    const bytes = toBytes(text, this.#charset);
    if (!bytes) {
      throw new Error(`the form is in ${this.#charset}, which cannot hold ${JSON.stringify(text.slice(0, 60))}`);
    }
    return bytes.toString("latin1");
  }
}

function keyOf(name: string, value: string): string {
  return `${name.length} ${name}${value}`;
}
