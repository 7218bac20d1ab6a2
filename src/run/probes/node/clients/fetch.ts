import { AsyncLocalStorage } from "node:async_hooks";
import process from "node:process";
import { sourceHere } from "../calls.ts";
import type { Source } from "../call_info.ts";
import { guarded, wrap } from "../guard.ts";
import { type Arguments, fetchNatively, isRequest } from "./native_fetch.ts";
import { limitOf } from "./timeouts.ts";

/** With no signal, `timeoutMs` is null. */
const fetching = new AsyncLocalStorage<Source>();

/** The `fetch` that has led to the code that is running. */
export const currentFetch = (): Source | undefined => fetching.getStore();

export function sourceOf([input, init]: Arguments): Source {
  const signal = init?.signal ?? (isRequest(input) ? input.signal : undefined);
  return { ...sourceHere(), timeoutMs: signal ? limitOf(signal) : null };
}

let realFetch: typeof fetch;

/** Makes a call that is known already, past any mock. */
export function fetchFor(source: Source, url: string, init: RequestInit): Promise<Response> {
  return fetching.run(source, () => realFetch(url, init));
}

export function hookFetch(): void {
  realFetch = globalThis.fetch;
  const isNative = process.versions.deno || process.versions.bun;
  wrap(globalThis, "fetch", (fetch) =>
    function (this: unknown, ...args: Arguments) {
      const source = guarded(() => sourceOf(args));
      const send = (given: Arguments = args): Promise<Response> => Reflect.apply(fetch, this, given);
      if (!source) return send();
      return isNative ? guarded(() => fetchNatively(args, source, send)) ?? send() : fetching.run(source, send);
    });
}
