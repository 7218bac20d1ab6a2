import type { ClientHttp2Stream, IncomingHttpStatusHeader } from "node:http2";
import { setImmediate } from "node:timers";
import { BrokenOff, StreamReset, TurnedDown } from "../http/failures.ts";
import { reason } from "../../base/reason.ts";
import { HeaderList } from "../http/header_list.ts";
import { endToEnd } from "../http/hop_by_hop.ts";
import type { Body, Reply } from "../http/message.ts";
import { responseHasBody } from "../http1/response_head.ts";
import { sendFields, withoutPseudo } from "../http2/fields.ts";
import { IncomingBody } from "../http2/incoming_body.ts";
import { endBody, reset, writeChunk } from "../http2/outgoing_body.ts";
import { adopt, CANCEL, isHeadTooLarge, isOpen, REFUSED_STREAM } from "../http2/session.ts";
import type { Http2Pool, Http2Upstream } from "./http2_pool.ts";
import { UploadBuffer } from "./upload_buffer.ts";
import type { Caller, UpstreamRequest } from "./transport.ts";

/** An upstream that keeps refusing a request is not just leaving one connection. */
const MAX_TRIES = 4;

const END_STREAM = 1;
const CANCELLED = new Error("the call was cancelled");

/** One request and its response, on a stream: on another, if the upstream says that it did not handle the first. */
export class Http2Call {
  readonly reply: Promise<Reply>;
  readonly #request: UpstreamRequest;
  readonly #caller: Caller;
  readonly #pool: Http2Pool;
  #upload: Uint8Array | UploadBuffer | null;
  #resolve!: (reply: Reply) => void;
  #reject!: (error: unknown) => void;
  #tries = 0;
  #stream?: ClientHttp2Stream;
  #body?: IncomingBody;
  #head?: { status: number; raw: readonly string[]; isAll: boolean };
  #hasEnded = false;
  #isReplied = false;
  #isCancelled = false;

  constructor(request: UpstreamRequest, caller: Caller, pool: Http2Pool) {
    this.#request = request;
    this.#caller = caller;
    this.#pool = pool;
    const { body } = request;
    const upload = this.#upload = body === null || body instanceof Uint8Array ? body : new UploadBuffer(body);
    this.reply = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    caller.onEnd(() => {
      if (!this.#body?.isWhole || !caller.readsOn) this.#cancel(CANCELLED);
    });
    // A request that may yet go on HTTP/1.1 has to stay unread.
    if (!(upload instanceof UploadBuffer) || request.http2 !== "required") this.#start();
    else {
      upload.peek((whole) => {
        this.#upload = whole ?? upload;
        this.#start();
      });
    }
  }

  #start(): void {
    if (this.#isCancelled) return;
    const upstream = this.#pool.take();
    if (!upstream) {
      // Once it has been read, it is too late for HTTP/1.1.
      const fail = (error: Error): void => this.#reject(this.#tries > 0 ? new Error(reason(error)) : error);
      return void this.#pool.grow().then(() => this.#start(), fail);
    }
    try {
      this.#open(upstream);
    } catch (error) {
      this.#pool.release(upstream);
      this.#reject(error);
    }
  }

  #open(upstream: Http2Upstream): void {
    const upload = this.#upload;
    const waitForTrailers = upload instanceof UploadBuffer || upload !== null && this.#caller.trailers().length > 0;
    const options = { endStream: upload === null, waitForTrailers };
    const stream = sendFields(requestFields(this.#request), (fields) => upstream.session.request(fields, options));
    const wasReused = upstream.idleSince > 0;
    this.#stream = stream;
    this.#tries++;
    this.#caller.reachedUpstream = true;
    adopt(stream);
    stream.on("close", () => this.#pool.release(upstream));
    stream.on("headers", (head: IncomingHttpStatusHeader, _flags, raw?: string[]) => {
      this.#caller.inform(head[":status"]!, withoutPseudo(raw!));
    });
    stream.on("response", (head, flags, raw?: string[]) => {
      if (isHeadTooLarge(raw!)) return this.#cancel(TurnedDown.forSize("head"));
      this.#head = { status: head[":status"]!, raw: raw!, isAll: (flags & END_STREAM) !== 0 };
      this.#body!.start();
      if (upload instanceof UploadBuffer) upload.forget();
      // The rest mostly comes with the head, and then needs no stream.
      setImmediate(() => this.#replyOnce());
    });
    this.#body = new IncomingBody(stream, upstream.socket, (error) => {
      if (error instanceof TurnedDown) this.#caller.turnedDown?.(error);
      if (this.#isCancelled && !this.#head) return;
      if (this.#head) {
        this.#hasEnded = !error;
        return this.#replyOnce();
      }
      this.#unanswered(error!, wasRefused(stream, upstream), wasReused);
    });
    if (upload instanceof UploadBuffer) this.#send(upload, stream);
    else if (waitForTrailers) endBody(stream, upload!, this.#caller.trailers());
    else if (upload) stream.end(upload);
  }

  async #send(upload: UploadBuffer, stream: ClientHttp2Stream): Promise<void> {
    try {
      for await (const chunk of upload.fromStart()) {
        if (!isOpen(stream)) break;
        await writeChunk(stream, chunk);
        // The next chunk may be another stream's.
        if (!isOpen(stream)) break;
      }
      if (isOpen(stream)) return endBody(stream, undefined, this.#caller.trailers());
    } catch (error) {
      if (stream === this.#stream) this.#cancel(error);
    }
    if (stream === this.#stream && this.#head) this.#caller.discardBody();
  }

  /** A stream that was refused was not handled, so sending it again repeats nothing (RFC 9113, 8.7). */
  #unanswered(error: Error, isRefused: boolean, wasReused: boolean): void {
    const { method, body, verbatim } = this.#request;
    if (verbatim) {
      if (isRefused) this.#caller.reachedUpstream = false;
      return this.#reject(isRefused ? new StreamReset(REFUSED_STREAM) : error);
    }
    const wasStale = wasReused && this.#tries === 1 && !(error instanceof StreamReset) && body === null &&
      (method === "GET" || method === "HEAD");
    if (!isRefused && !wasStale) return this.#reject(error);
    this.#caller.reachedUpstream = false;
    if (this.#tries < MAX_TRIES && (!(this.#upload instanceof UploadBuffer) || this.#upload.canRestart)) this.#start();
    else this.#reject(new StreamReset(REFUSED_STREAM));
  }

  #replyOnce(): void {
    if (this.#isReplied) return;
    this.#isReplied = true;
    const [{ status, raw, isAll }, incoming] = [this.#head!, this.#body!];
    let body: Body = null;
    if (!isAll && responseHasBody(this.#request.method, status)) body = this.#hasEnded ? incoming.takeAll() : incoming;
    if (body === incoming && this.#request.verbatim) body = mirrored(incoming);
    const headers = new HeaderList(endToEnd(new HeaderList(withoutPseudo(raw))));
    this.#resolve({ status, headers, body, source: "upstream", trailers: () => incoming.trailers });
  }

  #cancel(why: unknown): void {
    this.#isCancelled = true;
    this.#body?.abandon(why);
    if (this.#stream) reset(this.#stream, CANCEL);
    this.#reject(why);
  }
}

/** A lost connection is lost to the client too, where a reset stream is only reset. */
async function* mirrored(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } catch (error) {
    throw error instanceof StreamReset ? error : new BrokenOff(error, "close");
  }
}

function wasRefused({ id, rstCode }: ClientHttp2Stream, { goaway }: Http2Upstream): boolean {
  if (goaway && id! > goaway.lastStreamId) return true;
  // The runtimes give a GOAWAY's code to every open stream, those that the upstream has handled too.
  return rstCode === REFUSED_STREAM && goaway?.code !== REFUSED_STREAM;
}

function requestFields({ method, url, target, headers, wantsTrailers }: UpstreamRequest): string[] {
  const fields = [":method", method, ":scheme", target.secure ? "https" : "http", ":path", url];
  for (let i = 0; i < headers.length; i += 2) {
    const name = headers[i];
    fields.push(name.length === 4 && name.toLowerCase() === "host" ? ":authority" : name, headers[i + 1]);
  }
  if (wantsTrailers) fields.push("te", "trailers");
  return fields;
}
