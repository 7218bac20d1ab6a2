import zlib from "node:zlib";
import { Collector } from "../../net/http/body.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import type { Body } from "../../net/http/message.ts";
import { BODY_LIMIT, type Recorded, type WholeResponse } from "../../rules/recording/recorded.ts";
import { decompressed, makerOf, type Sender, type Subject } from "./in_place.ts";

/** Takes each request that has been answered. */
export type Tape = (recorded: Recorded) => void;

const TOO_LARGE = `a body of it is over ${BODY_LIMIT / 1024 / 1024} MiB`;

/** Hands calls to `next`, and copies both bodies as they pass, so that streams stay streams. */
export function recorded(tape: Tape, subject: Subject, next: Sender): Sender {
  const { method, url, origin, addressee: { site, service } } = subject.request;
  return {
    async send(call, caller) {
      const [at, sent] = [Date.now(), new Copy(call.body)];
      const reply = await next.send({ ...call, body: sent.body }, caller);
      const [{ status, tunnel }, headers, got] = [reply, reply.headers.raw, new Copy(reply.body)];
      let isKept = false;
      const keep = (): void => {
        // What a fault cut short says nothing of the upstream.
        if (isKept || got.state === "open" && subject.spoiled) return;
        isKept = true;
        const [request, response] = [sent.content(call.headers), got.content(headers)];
        const trailers = got.state === "whole" ? reply.trailers?.() : undefined;
        tape({
          ...{ origin: site.origin, at, basePath: site.basePath || undefined, service: service ?? undefined },
          ...makerOf(origin),
          request: { method, url: site.basePath + url, headers: call.headers, body: request.body },
          response: {
            ...{ status, headers, body: response.body, coded: response.coded },
            trailers: trailers?.length ? trailers : undefined,
            stopped: ({ open: "left", broken: "broken", whole: undefined } as const)[got.state],
          },
          flaw: tunnel ? "it is a WebSocket, whose messages are not recorded" : request.flaw ?? response.flaw,
        });
      };
      got.onSettled = keep;
      if (got.state === "whole") keep();
      else caller.onEnd(keep);
      // Bytes that were sent as they came would go round the copy.
      return got.state === "whole" ? reply : { ...reply, body: got.body, wire: undefined };
    },
  };
}

class Copy {
  state: "open" | "whole" | "broken" = "open";
  onSettled?: () => void;
  /** To be read in place of the original. */
  readonly body: Body;
  #kept?: Collector = new Collector();

  constructor(body: Body) {
    const isWhole = body === null || body instanceof Uint8Array;
    this.body = isWhole ? body : this.#passed(body);
    if (!isWhole) return;
    this.state = "whole";
    if (body) this.#add(body);
  }

  content(raw: readonly string[]): Pick<WholeResponse, "body" | "coded"> & { flaw?: string } {
    if (!this.#kept) return { body: new Uint8Array(), flaw: TOO_LARGE };
    const [bytes, headers] = [this.#kept.take(), new HeaderList(raw)];
    if (bytes.length === 0) return { body: bytes };
    if (this.state !== "whole" && headers.has("content-encoding")) return startOf(bytes);
    const body = decompressed(headers, bytes, BODY_LIMIT);
    if (typeof body === "string") return { body: new Uint8Array(), flaw: body };
    return { body, coded: body === bytes ? undefined : bytes };
  }

  #add(chunk: Uint8Array): void {
    this.#kept?.add(chunk);
    if (this.#kept && this.#kept.size > BODY_LIMIT) this.#kept = undefined;
  }

  async *#passed(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of body) {
        this.#add(chunk);
        yield chunk;
      }
      this.state = "whole";
    } catch (error) {
      this.state = "broken";
      throw error;
    } finally {
      if (this.state !== "open") this.onSettled?.();
    }
  }
}

/** What has come of a compressed stream. */
function startOf(bytes: Uint8Array): { body: Uint8Array; flaw?: string } {
  try {
    return { body: zlib.unzipSync(bytes, { finishFlush: zlib.constants.Z_SYNC_FLUSH, maxOutputLength: BODY_LIMIT }) };
  } catch {
    return { body: new Uint8Array(), flaw: "its compressed body was not read to its end" };
  }
}
