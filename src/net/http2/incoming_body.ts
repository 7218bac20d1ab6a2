import type { Http2Session, Http2Stream } from "node:http2";
import type { Socket } from "node:net";
import { wasGivenUp } from "../../base/runtime/deno_http2.ts";
import { Channel, weighChunk } from "../http/channel.ts";
import { StreamReset, TurnedDown } from "../http/failures.ts";
import { isHeadTooLarge, isOpen } from "./session.ts";

const NONE: readonly string[] = [];

/** The runtimes do not say which. */
const UNREADABLE = "this proxy ended the connection, over a head or trailers past its limits (64 KiB for one field, " +
  "128 KiB in all), or else frames that break HTTP/2's rules";

/** What the other end sends on a stream after its head. It ends cleanly only if that end said that it had finished. */
export class IncomingBody extends Channel<Uint8Array> {
  trailers = NONE;
  /** Whether it has ended as it should; unknown until it has ended. */
  isWhole: boolean | undefined;
  readonly #stream: Http2Stream;
  readonly #session: Http2Session;
  readonly #socket: Socket;
  #onEnd?: (error?: Error) => void;

  /** `onEnd` is called once all that will come is here to be read. */
  constructor(stream: Http2Stream, socket: Socket, onEnd: (error?: Error) => void = () => {}) {
    super(stream);
    this.#stream = stream;
    this.#session = stream.session!;
    this.#socket = socket;
    this.#onEnd = onEnd;
    // A stream that is reset also emits `end`, and by then it looks like one that was finished and then closed.
    const { push } = stream;
    stream.push = (chunk) => {
      if (chunk === null) {
        this.isWhole ??= isOpen(stream);
        stream.push = push;
      }
      return push.call(stream, chunk);
    };
    stream.on("trailers", (_fields, _flags, raw?: string[]) => this.trailers = raw!);
    stream.on("end", this.#ended).on("close", this.#ended);
  }

  /** Call it once the head has come. To do so earlier costs Bun a system call. */
  start(): this {
    this.#stream.on("data", (chunk: Uint8Array) => this.push(chunk, weighChunk(chunk)));
    return this;
  }

  /** Reads and discards the rest. */
  abandon(why: unknown): void {
    this.close(why);
    this.#stream.resume();
  }

  readonly #ended = (): void => {
    const [stream, onEnd] = [this.#stream, this.#onEnd];
    if (!onEnd) return;
    this.#onEnd = undefined;
    // A stream that closes while it is paused keeps what had come.
    if (stream.readableLength > 0) {
      stream.removeAllListeners("data");
      for (let chunk; (chunk = stream.read());) this.push(chunk, weighChunk(chunk));
    }
    // Deno may have had all of a request before it announces the stream.
    this.isWhole ??= isOpen(stream);
    const error = this.#failure();
    this.close(error);
    onEnd(error);
  };

  #failure(): Error | undefined {
    const [stream, session] = [this.#stream, this.#session];
    if (this.isWhole) return isHeadTooLarge(this.trailers) ? TurnedDown.forSize("trailers") : undefined;
    if (wasGivenUp(session) || (stream.errored as { code?: string } | null)?.code === "ERR_HTTP2_ERROR") {
      return new TurnedDown(UNREADABLE);
    }
    return session.destroyed || this.#socket.destroyed
      ? new Error("it closed the connection")
      : new StreamReset(stream.rstCode);
  }
}
