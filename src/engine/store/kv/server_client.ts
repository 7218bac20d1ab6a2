import { Buffer } from "node:buffer";
import { chunks, Collector } from "../../../net/http/body.ts";
import { OwnAddresses } from "../../../net/http/own_addresses.ts";
import { parseTarget } from "../../../net/http/target.ts";
import { SocketTransport } from "../../../net/upstream/socket_transport.ts";
import type { UpstreamRequest } from "../../../net/upstream/transport.ts";

/** All that `@deno/kv` asks of `fetch`. */
interface Post {
  method: string;
  headers: Record<string, string>;
  body: string | Uint8Array<ArrayBuffer>;
}

/**
 * Carries `@deno/kv`'s calls. KV Connect asks a server for both versions of HTTP, but Deno's own client speaks only HTTP/2,
 * so some offer no more. `fetch` goes first, since it follows redirects and the environment's proxy.
 */
export class ServerClient {
  readonly #transport = new SocketTransport();
  /** The version in which each origin has answered. */
  readonly #versions = new Map<string, "HTTP/1.1" | "HTTP/2">();
  #isClosed = false;

  readonly fetch = async (url: string, post: Post): Promise<Response> => {
    const { origin } = new URL(url);
    const version = this.#versions.get(origin);
    if (version === "HTTP/2") return await this.#onHttp2(url, post);
    const fetched = fetch(url, post);
    // A write that fails may have been stored, so only the other calls are tried both ways.
    if (version || url.endsWith("/atomic_write")) return await fetched;
    if ((await fetched.catch(() => undefined))?.ok) {
      this.#versions.set(origin, "HTTP/1.1");
      return fetched;
    }
    const response = await this.#onHttp2(url, post).catch(() => undefined);
    if (response?.ok) this.#versions.set(origin, "HTTP/2");
    return response ?? fetched;
  };

  close(): void {
    this.#isClosed = true;
    this.#transport.close();
  }

  async #onHttp2(url: string, { method, headers, body }: Post): Promise<Response> {
    if (this.#isClosed) throw new Error("the store is closed");
    const { origin, host, pathname, search } = new URL(url);
    const request: UpstreamRequest = {
      target: parseTarget(origin),
      method,
      url: pathname + search,
      headers: ["host", host, ...Object.entries(headers).flat()],
      body: Buffer.from(body),
      upgrade: undefined,
      websocket: false,
      wantsTrailers: false,
      http2: "required",
      insecure: false,
      addresses: new OwnAddresses(),
      client: { onClose() {} },
    };
    const caller = { reachedUpstream: false, onEnd() {}, inform() {}, discardBody() {}, trailers: () => [] };
    const reply = await this.#transport.send(request, caller);
    const read = new Collector();
    for await (const chunk of chunks(reply.body)) read.add(chunk);
    const type = { "content-type": reply.headers.get("content-type") ?? "" };
    const response = new Response(new Uint8Array(read.take()), { status: reply.status, headers: type });
    // The server's endpoints are resolved against this.
    return Object.defineProperty(response, "url", { value: url });
  }
}
