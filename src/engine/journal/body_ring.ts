const RING_BYTES = 16 * 1024 * 1024;

/** A sweep has a ring for each trial, and most hold next to nothing. */
const FIRST_BYTES = 128 * 1024;

/**
 * Where bodies are kept: one buffer that is written round and round. So the newest take the place of the oldest, no
 * entry is evicted for a body's sake, and the garbage collector has nothing to do with them.
 */
export class BodyRing {
  /** How many bytes were ever written, which is the position of the next. */
  written = 0;
  readonly #size: number;
  readonly #charge: (bytes: number) => void;
  #buffer = new Uint8Array(0);

  /** `charge` is told of the memory that it takes, as it first comes to use it. */
  constructor(charge: (bytes: number) => void, size = RING_BYTES) {
    this.#charge = charge;
    this.#size = size;
  }

  write(bytes: Uint8Array): void {
    if (this.#buffer.length < this.#size) this.#makeRoom(this.written + bytes.length);
    const buffer = this.#buffer;
    const at = this.written % this.#size;
    const room = this.#size - at;
    if (bytes.length <= room) buffer.set(bytes, at);
    else {
      buffer.set(bytes.subarray(0, room), at);
      buffer.set(bytes.subarray(room));
    }
    if (this.written < this.#size) this.#charge(Math.min(bytes.length, room));
    this.written += bytes.length;
  }

  holds(position: number): boolean {
    return this.written - position <= this.#size;
  }

  /** Views, which a later write may change. */
  read(position: number, length: number): Uint8Array[] {
    const at = position % this.#size;
    const first = this.#buffer.subarray(at, at + length);
    return [first, this.#buffer.subarray(0, length - first.length)];
  }

  #makeRoom(needed: number): void {
    if (needed <= this.#buffer.length) return;
    const larger = new Uint8Array(needed <= FIRST_BYTES ? Math.min(FIRST_BYTES, this.#size) : this.#size);
    larger.set(this.#buffer);
    this.#buffer = larger;
  }
}
