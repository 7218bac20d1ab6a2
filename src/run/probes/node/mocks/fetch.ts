// A mock in the place of the global `fetch`, as msw and nock put there.
import { Buffer } from "node:buffer";
import type { Asking, Call, Source } from "../call_info.ts";
import { reportUnswept, whileAsking } from "../calls.ts";
import { emit, onEmit } from "../channel.ts";
import { fetchFor, sourceOf } from "../clients/fetch.ts";
import { type Arguments, isRequest } from "../clients/native_fetch.ts";
import { guarded } from "../guard.ts";
import { onNewResource } from "../sites/trail.ts";
import { atOnce, handOver, isOutOfTime, mayBeRetry, type MockedCall, owedPort, reportRefusal, settle } from "./call.ts";
import { replaceGlobal, scope } from "./scope.ts";
import { LET_THROUGH, mayBeReal, pastMocks } from "./sockets.ts";

const known = new WeakSet<object>();

/** A mock defines the property anew, and some refuse an accessor there. So it is looked at whenever the program may go on. */
export function hookFetchMocks(): void {
  known.add(globalThis.fetch);
  onEmit(() => guarded(cover));
  onNewResource(cover);
}

function cover(): void {
  const mock = scope().fetch;
  if (typeof mock !== "function" || known.has(mock)) return;
  // A proxy, since a spy's record has to show through.
  const covered = new Proxy(mock, {
    apply(target, self, args: Arguments) {
      const ask = () => Reflect.apply(target, self, args);
      const source = guarded(() => sourceOf(args));
      return source ? new MockedFetch(source, args, ask).start() : ask();
    },
  });
  known.add(covered);
  if (!replaceGlobal("fetch", covered)) known.add(mock);
  // It is listed only if this is within a test's body.
  const why = "the test replaces it in its body, so its first call may pass unseen; a set-up hook is early enough";
  emit({ type: "unswept", what: "fetch", why, frames: [] });
}

class MockedFetch {
  readonly #ask: () => Promise<Response>;
  readonly #asking: Asking = {};
  readonly #call: Call;
  /** A copy, since the mock uses the body up. */
  readonly #request: Request | undefined;
  readonly #signal: AbortSignal | undefined;
  #whole?: Promise<MockedCall>;

  constructor(source: Source, [input, init]: Arguments, ask: () => Promise<Response>) {
    this.#ask = ask;
    this.#call = { ...source, method: "fetch", origin: "", path: "" };
    try {
      const url = new URL(isRequest(input) ? input.url : String(input), scope().location?.href);
      const method = (init?.method ?? (isRequest(input) ? input.method : "GET")).toUpperCase();
      Object.assign(this.#call, { method, origin: url.origin, path: url.pathname + url.search });
      this.#signal = init?.signal ?? (isRequest(input) ? input.signal : undefined);
      if (Symbol.asyncIterator in Object(init?.body) || !url.protocol.startsWith("http")) return;
      this.#request = new Request(isRequest(input) ? input.clone() : url, { ...init, signal: null });
    } catch {
      // A mock takes arguments that the real one would not.
    }
  }

  start(): unknown {
    if (!mayBeRetry(this.#call)) return this.#askMock();
    return this.#read().then((call) => owedPort(call, "about-to-ask"))
      .then((port) => port ? this.#fetch(port) : this.#askMock());
  }

  #askMock(): unknown {
    const asked: unknown = whileAsking(this.#asking, this.#ask);
    if (typeof Object(asked).then !== "function") return this.#reportStub(), asked;
    return (asked as Promise<Response>).then((response) => this.#answered(response), (error) => this.#refused(error));
  }

  #isMocked(): boolean {
    const { hasReachedClient, mockSocket } = this.#asking;
    if (!mockSocket || !mayBeReal(mockSocket)) return !hasReachedClient || mockSocket !== undefined;
    reportUnswept(this.#call, LET_THROUGH, { goesOut: true });
    return false;
  }

  async #answered(response: Response): Promise<Response> {
    if (!this.#isMocked() || isOutOfTime(this.#call)) return response;
    if (typeof response?.clone !== "function" || response.body !== null && !response.body?.getReader) {
      return this.#reportStub(), response;
    }
    const port = await this.#handOver(response).catch(() => this.#reportStub());
    return port ? await this.#fetch(port, response) : response;
  }

  async #handOver(response: Response): Promise<number | undefined> {
    const headers = [...response.headers].filter(([name]) => name !== "content-encoding").flat();
    const body = await bodyOf(response.clone());
    return await handOver(await this.#read(), { status: response.status, headers, body });
  }

  async #refused(error: unknown): Promise<Response> {
    if (this.#signal?.aborted || !this.#isMocked()) throw error;
    const port = mayBeRetry(this.#call) && await owedPort(await this.#read(), "refused");
    if (port) return await this.#fetch(port);
    reportRefusal(this.#call);
    throw error;
  }

  async #fetch(port: number, mocksOwn?: Response): Promise<Response> {
    const call = await this.#read();
    const { method, headers, url } = this.#request!;
    const body = call.body!.length > 0 ? call.body as BodyInit : null;
    const init = { method, headers, body, signal: this.#signal, redirect: "manual" as const };
    const coming = pastMocks(() => fetchFor(call, `http://127.0.0.1:${port}${call.path}`, init));
    const response = await coming.catch(() => undefined);
    if (await settle(call, port) || !mocksOwn) return Object.defineProperty(await coming, "url", { value: url });
    await response?.arrayBuffer().catch(() => {});
    return mocksOwn;
  }

  #read(): Promise<MockedCall> {
    return this.#whole ??= Promise.resolve(this.#request && bodyOf(this.#request))
      .then((body) => ({ ...this.#call, body }));
  }

  #reportStub(): undefined {
    reportUnswept(this.#call, "the test replaces fetch itself, with something that gives no real Response");
  }
}

async function bodyOf({ body }: Request | Response): Promise<Buffer | undefined> {
  if (!body) return Buffer.alloc(0);
  const [reader, chunks] = [body.getReader(), [] as Uint8Array[]];
  const readAll = async () => {
    // A stream that never ends, and never waits, would keep the loop from turning.
    while (chunks.length < 10_000) {
      const { done, value } = await reader.read();
      if (done) return Buffer.concat(chunks);
      chunks.push(value);
    }
  };
  const whole = await atOnce(readAll());
  if (!whole) reader.cancel().catch(() => {});
  return whole;
}
