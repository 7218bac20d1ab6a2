// Between a link and the app, which takes a `Request` and gives a `Response`.
import { Cut } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import { isLive } from "../http/media_type.ts";
import { type Body, sendsBody } from "../http/message.ts";
import { originForm } from "../http/request_target.ts";
import { isOnDemand, toReadableStream } from "../http/web_stream.ts";
import type { Handler, Link } from "./link.ts";

/** What the app gives for a request that it has answered through its link. */
export const ALREADY_SENT: Response = new Response(null);

type Served = Link & { readonly isAnswered: boolean };

/** Gives a request to the app, and sends the app's `Response` unless the link has carried the answer. */
export function serve(handler: Handler, link: Served): void {
  const fail = (): void => void link.cut(new Cut());
  Promise.resolve(handler(new LazyRequest(link) as unknown as Request, { link })).then((response) => {
    if (!link.isAnswered) send(response, link).catch(fail);
  }, fail);
}

async function send(response: Response, link: Link): Promise<void> {
  const { status } = response;
  const headers = HeaderList.from(response.headers);
  let body: Body = null;
  if (response.body && (isLive(headers) || isOnDemand(response.body))) body = untilEnd(response.body, link);
  else if (sendsBody(link.method, status)) {
    body = new Uint8Array(await response.arrayBuffer());
    headers.set("content-length", String(body.length));
  }
  link.send({ status, headers, body, source: "proxy" });
}

/** Cancels the stream when the client leaves, even while a read is waiting. */
function untilEnd(stream: ReadableStream<Uint8Array>, link: Link): AsyncIterable<Uint8Array> {
  const reader = stream.getReader();
  link.watch({ upgraded() {}, end: () => void reader.cancel().catch(() => {}) });
  return { [Symbol.asyncIterator]: () => ({ next: () => reader.read() as Promise<IteratorResult<Uint8Array>> }) };
}

/** A `Request` that is built when more than its method is read. Building one costs a fifth of forwarding it. */
class LazyRequest {
  readonly method: string;
  readonly #link: Link;
  #built?: Request;

  constructor(link: Link) {
    this.method = link.method;
    this.#link = link;
  }

  static {
    for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(Request.prototype))) {
      if (key === "constructor" || key === "method") continue;
      Object.defineProperty(this.prototype, key, {
        get(this: LazyRequest): unknown {
          const request = this.#built ??= requestOf(this.#link);
          const member = Reflect.get(request, key);
          return get ? member : member.bind(request);
        },
      });
    }
    Object.setPrototypeOf(this.prototype, Request.prototype);
  }
}

function requestOf(link: Link): Request {
  const { method, target, headers } = link;
  const body = method === "GET" || method === "HEAD" ? null : link.takeBody();
  return new Request(`http://localhost${target === "*" ? "/" : originForm(target)}`, {
    // A Request refuses this one method, which the lazy one still reports.
    method: method === "TRACE" ? "POST" : method,
    headers: [...headers],
    body: body && toReadableStream(body),
    duplex: "half",
  } as RequestInit);
}
