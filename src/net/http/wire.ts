import { Buffer } from "node:buffer";

/** A fault may read any amount of an answer before it lets the client have some. */
const UNUSED_BYTES = 4 * 1024 * 1024;

/** Interim responses are passed on as they come. */
const INTERIM = /^(HTTP\/1\.\d 1(?!01)\d\d[^]*?\r\n\r\n)+/;

/** An upstream's answer byte for byte, for a client that is to notice no proxy. */
export class Wire {
  readonly #onUse: () => void;
  #chunks: Uint8Array[] = [];
  #bytes = 0;
  #isUsed = false;

  constructor(onUse: () => void) {
    this.#onUse = onUse;
  }

  get isWhole(): boolean {
    return this.#bytes <= UNUSED_BYTES;
  }

  /** It keeps the chunk, so that must not be a lent one. */
  add(chunk: Uint8Array): void {
    if (!this.#isUsed) this.#bytes += chunk.length;
    if (this.isWhole) this.#chunks.push(chunk);
    else this.#chunks = [];
  }

  /** Leaves out what has turned out to follow the answer. */
  trim(bytes: number): void {
    const last = this.#chunks.pop();
    if (last) this.#chunks.push(last.subarray(0, last.length - bytes));
  }

  /** All that has come, from the final response's first byte. */
  peek(): Buffer {
    const all = Buffer.concat(this.#chunks);
    return all.subarray(INTERIM.exec(all.toString("latin1"))?.[0].length);
  }

  /** What has come since the last call. */
  take(): Uint8Array {
    const bytes = this.#isUsed ? Buffer.concat(this.#chunks) : this.peek();
    this.#chunks = [];
    if (!this.#isUsed) this.#onUse();
    this.#isUsed = true;
    return bytes;
  }
}
