import { Channel, weighChunk } from "../http/channel.ts";

/** What an upstream sends in one exchange. With no parser, nothing tells its end, so its reader hears of each pause. */
export class Answer extends Channel<Uint8Array> {
  /** Is called when all that has come has been dealt with, and more is asked for. */
  onPause?: () => void;
  /** When that last was, by `performance.now()`; nothing while there is more to deal with. */
  pausedAt: number | undefined;
  lastBytes = 0;

  add(chunk: Uint8Array): void {
    this.pausedAt = undefined;
    this.lastBytes = chunk.length;
    this.push(chunk, weighChunk(chunk));
  }

  override next(): Promise<IteratorResult<Uint8Array>> {
    if (this.bytes === 0) {
      this.pausedAt = performance.now();
      this.onPause?.();
    }
    return super.next();
  }
}
