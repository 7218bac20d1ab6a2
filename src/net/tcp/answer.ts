import { Channel, weighChunk } from "../http/channel.ts";
import { HeaderList } from "../http/header_list.ts";
import type { Reply } from "../http/message.ts";

/** What an upstream sends in one exchange. With no parser, nothing tells its end, so its reader hears of each pause. */
export class Answer extends Channel<Uint8Array> {
  /** Is called when all that has come has been dealt with, and more is asked for. */
  onPause?: () => void;
  /** When its present pause began, by `performance.now()`; nothing while there is more to deal with. */
  pausedAt: number | undefined;
  /** The size of the last read. */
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

/** The path and its faults work on replies, so an answer gets a head that is never sent. */
export function replyOf(body: Answer | null): Reply {
  return { status: 200, headers: new HeaderList([]), body, source: "upstream" };
}
