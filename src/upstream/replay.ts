import { weighChunk } from "../http/channel.ts";

/** How much of an upload is kept until the upstream answers, in case it refuses the stream. */
const REPLAY_BYTES = 1024 * 1024;

type Read = Promise<IteratorResult<Uint8Array>>;

/** An upload that can be started again, so long as little of it has been read. */
export class Replay {
  readonly #source: AsyncIterator<Uint8Array>;
  /** Every read so far, of which the last may still be waiting. */
  #reads: Read[] | undefined = [];
  #bytes = 0;

  constructor(body: AsyncIterable<Uint8Array>) {
    this.#source = body[Symbol.asyncIterator]();
  }

  get canRestart(): boolean {
    return this.#reads !== undefined && this.#bytes <= REPLAY_BYTES;
  }

  /** A reader that came before must ask for no more. */
  fromStart(): AsyncIterable<Uint8Array> {
    const again = [...this.#reads!];
    return { [Symbol.asyncIterator]: () => ({ next: () => again.shift() ?? this.#read() }) };
  }

  forget(): void {
    this.#reads = undefined;
  }

  #read(): Read {
    if (!this.canRestart) {
      this.forget();
      return this.#source.next();
    }
    const read = this.#source.next().then((result) => {
      if (!result.done) this.#bytes += weighChunk(result.value);
      return result;
    });
    this.#reads!.push(read);
    return read;
  }
}
