import { Buffer } from "node:buffer";
import { clearImmediate, setImmediate } from "node:timers";
import { weighChunk } from "../http/channel.ts";

/** How much of an upload is kept until the upstream answers, in case it refuses the stream. */
const REPLAY_BYTES = 1024 * 1024;

/** Enough for most unary calls. */
const WHOLE_BYTES = 64 * 1024;

type Read = Promise<IteratorResult<Uint8Array>>;

/** An upload that can be started again, so long as little of it has been read. */
export class UploadBuffer {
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

  /** Gives all of it, if it is small and has come by the end of this turn of the event loop; or else nothing, by then. */
  peek(give: (whole?: Uint8Array) => void): void {
    const chunks: Uint8Array[] = [];
    let isOver = false;
    const finish = (whole?: Uint8Array): void => {
      isOver = true;
      clearImmediate(turn);
      give(whole);
    };
    const turn = setImmediate(finish);
    const more = (): void =>
      void this.#read().then(({ done, value }) => {
        if (isOver) return;
        if (done) return finish(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
        chunks.push(value);
        if (this.#bytes <= WHOLE_BYTES) more();
      }, () => {});
    more();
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
