// A request of node:http that nock or msw has taken over. Its events wait while a real request fetches the mock's answer,
// and the program then gets either those or the real request's.
import { Buffer } from "node:buffer";
import type { ClientRequest, IncomingMessage } from "node:http";
import { Socket } from "node:net";
import process from "node:process";
import type { Call } from "../call_info.ts";
import { reportCall } from "../calls.ts";
import { guarded } from "../guard.ts";
import { setConnection } from "../sockets/connection.ts";
import { connect } from "../sockets/route.ts";
import { atOnce, bytesOf, handOver, isOutOfTime, mayBeRetry, owedPort, reportRefusal, settle } from "./call.ts";
import type { MockedCall } from "./call.ts";

type Method = (...args: unknown[]) => unknown;
type Emitted = [type: string, ...args: unknown[]];

export interface Mock {
  /** `ClientRequest`, as it was before any mock replaced it. */
  RealRequest: typeof ClientRequest;
  callOf(): Call;
  /** Whether the mock has answered or failed by itself, and has not let the call through. */
  isMocked(response?: IncomingMessage): boolean;
}

const { nextTick } = process;

export class MockedRequest {
  readonly #request: ClientRequest;
  readonly #mock: Mock;
  readonly #emit: Method;
  readonly #destroy: Method;
  readonly #chunks: Buffer[] = [];
  /** What the program has written, while it is not known whether this is a retry. */
  #unsent: (() => unknown)[] | undefined;
  /** Whose events the program gets. */
  #state: "asking" | "held" | "mocks" | "real" = "asking";
  readonly #held: Emitted[] = [];
  #withheld?: { socket: Socket; give(): void };
  #real?: ClientRequest;
  #isEnded = false;
  #isGivenUp = false;
  /** nock's `end` calls `write`. */
  #isWriting = false;

  constructor(request: ClientRequest, mock: Mock) {
    this.#request = request;
    this.#mock = mock;
    if (mayBeRetry(request)) this.#unsent = [];
    this.#emit = replace(request, "emit", (...event) => this.#onEvent(event as Emitted));
    this.#destroy = replace(request, "destroy", (error) => {
      this.#isGivenUp = true;
      this.#real?.destroy(error as Error);
      const result = this.#destroy(error);
      if (this.#unsent && !this.#isEnded) this.#flush();
      return result;
    });
    const write = replace(request, "write", (...args) => this.#onWrite(write, args) ?? true);
    const end = replace(request, "end", (...args) => {
      const isFirst = !this.#isEnded;
      const result = this.#onWrite(end, args) ?? request;
      this.#isEnded = true;
      if (isFirst && this.#unsent) this.#retryOr("about-to-ask", () => this.#flush());
      return result;
    });
  }

  /**
   * A mock of sockets lets one through to the real host if it is read and not written to. So a request whose writes have to
   * wait is not given its socket meanwhile.
   */
  withholds(socket: Socket, give: () => void): boolean {
    if (this.#unsent) this.#withheld = { socket, give };
    return this.#unsent !== undefined;
  }

  #onWrite(send: Method, args: unknown[]): unknown {
    if (this.#isWriting) return send(...args);
    const sendNow = (given: unknown[]) => {
      this.#isWriting = true;
      try {
        return send(...given);
      } finally {
        this.#isWriting = false;
      }
    };
    const chunk = typeof args[0] === "function" ? undefined : bytesOf(args[0], args[1]);
    if (chunk && !this.#isEnded) this.#chunks.push(chunk);
    if (!this.#unsent) return sendNow(args);
    // The program may wait for this before it writes the rest.
    const done = typeof args.at(-1) === "function" ? args.pop() as Method : undefined;
    if (done) nextTick(done);
    this.#unsent.push(() => sendNow(args));
  }

  #flush(): void {
    const unsent = this.#unsent!;
    this.#unsent = undefined;
    this.#withheld?.give();
    this.#withheld = undefined;
    if (!this.#isGivenUp) unsent.forEach((send) => send());
  }

  #onEvent(event: Emitted): unknown {
    const [type, first] = event;
    if (this.#state === "held" && type !== "socket") return type === "timeout" || this.#held.push(event) > 0;
    if (this.#state === "real" && type !== "socket") return true;
    if (this.#state !== "asking" || type !== "response" && type !== "error") return this.#emit(...event);
    this.#state = "mocks";
    const isHeld = guarded(() => type === "error" ? this.#onError(first) : this.#onResponse(first as IncomingMessage));
    if (!isHeld) return this.#emit(...event);
    this.#state = "held";
    return this.#held.push(event) > 0;
  }

  #onError(error: unknown): boolean {
    if (Object(error).name === "AbortError" || !this.#mock.isMocked()) return false;
    const report = () => reportRefusal(this.#mock.callOf());
    if (!mayBeRetry(this.#request) || this.#isGivenUp) return report(), false;
    this.#retryOr("refused", () => (report(), this.#release()));
    return true;
  }

  #onResponse(response: IncomingMessage): boolean {
    if (!this.#mock.isMocked(response) || isOutOfTime(this.#mock.callOf())) return false;
    const letGo = holdEnd(response);
    atOnce(overheard(response)).then(async (body) => {
      const headers = response.rawHeaders.map(String);
      return await handOver(this.#call(), { status: response.statusCode!, headers, body });
    }).catch(() => undefined).then((port) => {
      const release = () => (this.#release(), letGo());
      nextTick(() => port ? this.#fetch(port, release) : release());
    });
    return true;
  }

  #retryOr(question: "about-to-ask" | "refused", otherwise: () => void): void {
    Promise.resolve().then(() => owedPort(this.#call(), question)).catch(() => undefined).then((port) =>
      nextTick(() => port && !this.#isGivenUp ? this.#fetch(port) : otherwise())
    );
  }

  #call(): MockedCall {
    return { ...this.#mock.callOf(), body: this.#isEnded ? Buffer.concat(this.#chunks) : undefined };
  }

  #release(): void {
    this.#state = "mocks";
    this.#real = undefined;
    for (const event of this.#held.splice(0)) {
      if (!this.#emit(...event) && event[0] === "response") (event[1] as IncomingMessage).resume();
    }
  }

  /** With `release`, the mock has an answer of its own to give. */
  #fetch(port: number, release?: () => void): void {
    const call = this.#call();
    const real = this.#real = this.#open(call, port);
    this.#state = "held";
    const events: Emitted[] = [];
    let [response, letGo]: [IncomingMessage?, (() => void)?] = [];
    const decide = (metFault: boolean) => {
      if (release && !metFault && !this.#isGivenUp) return response?.resume(), letGo?.(), release();
      this.#state = "real";
      Object.assign(this.#request, { res: response });
      for (const event of events) {
        if (!this.#emit(...event) && event[0] === "response") response!.resume();
      }
      letGo?.();
    };
    for (const type of ["response", "error", "close"]) {
      real.on(type, (...args: unknown[]) => {
        if (this.#state === "real") this.#emit(type, ...args);
        else if (events.push([type, ...args]) === 1) {
          if (type === "response") letGo = holdEnd(response = args[0] as IncomingMessage);
          settle(call, port).then((metFault) => nextTick(decide, metFault));
        }
        // The mock's socket has no more to do, and might keep the process alive.
        if (type === "close") nextTick(() => this.#state === "real" && this.#request.socket?.destroy());
      });
    }
    if (this.#withheld) {
      this.#withheld.socket.destroy();
      real.on("socket", (socket) => this.#emit("socket", Object.assign(this.#request, { socket }).socket));
    }
    real.on("timeout", () => this.#emit("timeout"));
    if (this.#unsent) real.on("finish", () => this.#emit("finish"));
    if (this.#isGivenUp) real.destroy();
    else real.end(call.body);
  }

  #open(call: MockedCall, port: number): ClientRequest {
    const { "transfer-encoding": _, expect: __, ...headers } = this.#request.getHeaders();
    const socket = new Socket();
    setConnection(socket, { socket, host: "127.0.0.1", port, waiting: [], isIgnored: true });
    socket.once("connect", () => reportCall(call, socket.localPort));
    Reflect.apply(connect, socket, [{ host: "127.0.0.1", port }]);
    const real = new this.#mock.RealRequest({
      method: call.method,
      path: call.path,
      headers: { host: new URL(call.origin).host, ...headers },
      createConnection: () => socket,
    });
    return call.timeoutMs ? real.setTimeout(call.timeoutMs) : real;
  }
}

/** Gives the method that was there, bound. */
function replace(target: object, name: string, value: Method): Method {
  const original = Reflect.get(target, name).bind(target);
  Object.defineProperty(target, name, { value, configurable: true, writable: true });
  return original;
}

/** A response's whole body, which stays in it for the program to read. */
function overheard(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  return new Promise((resolve) => {
    const push = replace(response, "push", (chunk, encoding) => {
      if (chunk === null) resolve(Buffer.concat(chunks));
      else chunks.push(bytesOf(chunk, encoding)!);
      push(chunk, encoding);
      return true;
    });
  });
}

/** A response that broke off before the program had it would do so unheard. Gives the function that lets it. */
function holdEnd(response: IncomingMessage): () => void {
  let ending: unknown[] | undefined;
  const destroy = replace(response, "destroy", (...args) => {
    ending ??= args;
    return Object.assign(response, { aborted: !response.complete });
  });
  return () => {
    Reflect.deleteProperty(response, "destroy");
    Reflect.deleteProperty(response, "push");
    if (ending) nextTick(() => destroy(...ending!));
  };
}
