// undici's MockAgent, whose pools tell a request's handler what a socket would.
import { Buffer } from "node:buffer";
import { EventEmitter } from "node:events";
import type { Source } from "../call_info.ts";
import { reportUnswept, sourceHere } from "../calls.ts";
import { currentFetch } from "../clients/fetch.ts";
import { dispatchFor } from "../clients/undici.ts";
import { limitOf } from "../clients/timeouts.ts";
import { guarded, watch } from "../guard.ts";
import {
  bytesOf,
  handOver,
  isOutOfTime,
  mayBeRetry,
  type MockedCall,
  owedPort,
  reportRefusal,
  settle,
} from "./call.ts";

type Handler = Record<string, (...args: unknown[]) => unknown>;
type Told = [name: string, args: unknown[]];
type Dispatch = (options: Options, handler: Handler) => unknown;
type Real = new (origin: string) => { dispatch: Dispatch; close(): Promise<void> };

interface Options {
  origin: string | URL;
  path: string;
  method: string;
  query?: Record<string, string>;
  body?: unknown;
  signal?: unknown;
  upgrade?: string;
}

// Each has an older name and a newer one, whose first argument is a controller.
const HEAD = /^on(Headers|ResponseStart)$/;
const DATA = /^on(Response)?Data$/;
const END = /^on(Complete|ResponseEnd)$/;
const ERROR = /^on(Response)?Error$/;

/** The program's handlers, by their stand-ins. */
const standIns = new WeakMap<Handler, Handler>();

/** Every dispatcher is an emitter, in a runner's sandbox too, where the loading of a module cannot be seen. */
export function hookMockAgents(): void {
  watch(EventEmitter as unknown as { init(): void }, "init" as const, (pool) => {
    const name = pool.constructor?.name;
    if (name === "MockPool" || name === "MockClient") adopt(pool);
  });
}

/** A pool's constructor reads `dispatch`, for the calls that it lets through, and then replaces it. */
function adopt(pool: object): void {
  const Real: Real = Object.getPrototypeOf(pool.constructor);
  Object.defineProperty(pool, "dispatch", {
    configurable: true,
    get: (): Dispatch => (options, handler) =>
      Real.prototype.dispatch.call(pool, options, standIns.get(handler) ?? handler),
    set(mock: Dispatch) {
      const value: Dispatch = (options, handler) => {
        const ask = (given: Handler) => mock.call(pool, options, given);
        const call = options.upgrade ? undefined : guarded(() => callOf(options));
        return call ? new MockedDispatch(Real, call, options, handler, ask).start() : ask(handler);
      };
      Object.defineProperty(pool, "dispatch", { value, configurable: true, writable: true, enumerable: true });
    },
  });
}

function callOf({ origin, method, path, query, body, signal }: Options): MockedCall {
  const source: Source = currentFetch() ?? { ...sourceHere(), timeoutMs: signal ? limitOf(signal) : null };
  const search = query && !path.includes("?") ? `?${new URLSearchParams(query)}` : "";
  return { ...source, method, origin: new URL(origin).origin, path: path + search, body: bytesOf(body) };
}

class MockedDispatch {
  constructor(
    readonly Real: Real,
    readonly call: MockedCall,
    readonly options: Options,
    readonly handler: Handler,
    readonly ask: (handler: Handler) => unknown,
  ) {}

  start(): unknown {
    if (!mayBeRetry(this.call)) {
      try {
        return this.#askMock();
      } catch (error) {
        reportRefusal(this.call);
        throw error;
      }
    }
    owedPort(this.call, "about-to-ask").then((port) => port ? this.#fetch(port) : this.#askMock()).catch((error) =>
      this.#refused([this.handler.onResponseError ? ["onResponseError", [null, error]] : ["onError", [error]]])
    );
    return true;
  }

  #askMock(): unknown {
    const told: Told[] = [];
    const standIn = this.#standIn((name, args) => {
      // A client aborts a request that has failed, which the mock tells of even after its end.
      if (told.some(([name]) => END.test(name) || ERROR.test(name))) return;
      told.push([name, args]);
      if (ERROR.test(name) && /^(Abort|Timeout)Error$/.test(Object(args.at(-1)).name)) this.#tell(told);
      else if (ERROR.test(name)) this.#refused(told);
      else if (END.test(name)) this.#answered(told);
    });
    return this.ask(standIn);
  }

  async #refused(told: Told[]): Promise<void> {
    const port = mayBeRetry(this.call) && await owedPort(this.call, "refused");
    if (port) return this.#fetch(port);
    reportRefusal(this.call);
    this.#tell(told);
  }

  async #answered(told: Told[]): Promise<void> {
    if (isOutOfTime(this.call)) return this.#tell(told);
    const answer = guarded(() => {
      const [name, args] = told.find(([name]) => HEAD.test(name))!;
      const [status, given] = args.slice(name === "onHeaders" ? 0 : 1) as [number, object];
      const pairs = Array.isArray(given)
        ? given.flatMap((name, i) => i % 2 ? [] : [[name, given[i + 1]]])
        : Object.entries(given);
      const headers = pairs.flatMap(([name, values]) => [values].flat().flatMap((value) => [`${name}`, `${value}`]));
      const chunks = told.filter(([name]) => DATA.test(name)).map(([, args]) => args.at(-1) as Buffer);
      return { status, headers, body: Buffer.concat(chunks) };
    });
    if (!answer) reportUnswept(this.call, "a mock answers it in a way that the probe does not fit");
    const port = answer && await handOver(this.call, answer);
    if (port) this.#fetch(port, told);
    else this.#tell(told);
  }

  #fetch(port: number, mocksOwn?: Told[]): void {
    const origin = `http://127.0.0.1:${port}`;
    const real = new this.Real(origin);
    const told: Told[] = [];
    let pass = (event: Told): void => void told.push(event);
    const standIn = this.#standIn((name, args) => {
      pass([name, args]);
      if (told.length !== 1 || told[0][1] !== args) return;
      settle(this.call, port).then((metFault) => {
        const isReal = metFault || !mocksOwn;
        pass = (event) => isReal ? this.#tell([event]) : undefined;
        this.#tell(isReal ? told : mocksOwn);
      });
    });
    dispatchFor(this.call, () => real.dispatch({ ...this.options, origin }, standIn));
    real.close().catch(() => {});
  }

  /** The start of a request goes straight to the program's handler, which needs it to abort. */
  #standIn(listener: (name: string, args: unknown[]) => void): Handler {
    const { handler } = this;
    const standIn = new Proxy(handler, {
      get(_, name: string) {
        const value = handler[name];
        if (typeof value !== "function") return value;
        const isHeld = [HEAD, DATA, END, ERROR].some((pattern) => pattern.test(String(name)));
        return isHeld ? (...args: unknown[]) => (listener(name, args), true) : value.bind(handler);
      },
    });
    standIns.set(standIn, handler);
    return standIn;
  }

  /** undici gives a handler's own error back to it. */
  #tell(told: Told[]): void {
    const { handler } = this;
    try {
      for (const [name, args] of told) handler[name](...args);
    } catch (error) {
      if (handler.onResponseError) handler.onResponseError(null, error);
      else handler.onError(error);
    }
  }
}
