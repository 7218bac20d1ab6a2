import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";

/** Parts up to this size, and up to this many, are kept as fields. All others only go into the hash. */
const FIELD_BYTES = 4096;
const MAX_FIELDS = 256;

/** More would hold up traffic. The rest is hashed as it is, boundaries too. */
const MAX_PARTS = 10_000;

const NAME = /[; ]name="?([^"\r;]*)/i;

export interface Part {
  name: string;
  value: string;
  /** With its headers. */
  text: string;
}

/** Reads a multipart body of any size as it streams past, leaving out the boundary, which each attempt may make anew. */
export class MultipartReader {
  readonly fields: Part[] = [];
  readonly #delimiter: Buffer;
  readonly #hasher = createHash("sha256");
  /** The end of the last chunk, in which a delimiter may have begun. */
  #tail: Uint8Array = new Uint8Array();
  /** The part under way, as Latin-1, until it proves too large for a field. */
  #part: string | undefined = "";
  #parts = 0;

  constructor(boundary: string) {
    this.#delimiter = Buffer.from(`--${boundary}`, "latin1");
  }

  add(chunk: Uint8Array): void {
    const data = Buffer.concat([this.#tail, chunk]);
    let from = 0;
    const next = (): number => this.#parts < MAX_PARTS ? data.indexOf(this.#delimiter, from) : -1;
    for (let at; (at = next()) !== -1; from = at + this.#delimiter.length) {
      this.#take(data.subarray(from, at));
      this.#endPart();
    }
    const settled = Math.max(from, data.length - this.#delimiter.length + 1);
    this.#take(data.subarray(from, settled));
    this.#tail = data.subarray(settled);
  }

  /** Gives the hash of all that is not among the fields. */
  end(): string {
    return this.#hasher.update(this.#part ?? "", "latin1").update(this.#tail).digest("hex");
  }

  #take(bytes: Buffer): void {
    if (this.#part !== undefined && this.#part.length + bytes.length <= FIELD_BYTES) {
      this.#part += bytes.toString("latin1");
      return;
    }
    if (this.#part) this.#hasher.update(this.#part, "latin1");
    this.#hasher.update(bytes);
    this.#part = undefined;
  }

  #endPart(): void {
    const text = this.#part ?? "";
    const bodyAt = text.indexOf("\r\n\r\n");
    const name = bodyAt > 0 && this.fields.length < MAX_FIELDS ? NAME.exec(text.slice(0, bodyAt))?.[1] : undefined;
    if (name === undefined) this.#hasher.update(`${text}\0`, "latin1");
    else this.fields.push({ name: asUtf8(name), value: asUtf8(text.slice(bodyAt + 4, -2)), text });
    this.#part = "";
    this.#parts++;
  }
}

function asUtf8(latin1: string): string {
  return Buffer.from(latin1, "latin1").toString();
}
