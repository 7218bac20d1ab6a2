import { AsyncLocalStorage } from "node:async_hooks";
import process from "node:process";
import { reportCall, sourceHere } from "../calls.ts";
import type { Source } from "../call_info.ts";
import { guarded, wrap } from "../guard.ts";
import { limitOf } from "./timeouts.ts";

type Arguments = [input: unknown, init?: RequestInit];

/** With no signal, `timeoutMs` is null. */
const fetching = new AsyncLocalStorage<Source>();

/** The `fetch` that has led to the code that is running. */
export const currentFetch = (): Source | undefined => fetching.getStore();

const isRequest = (input: unknown): input is Request =>
  typeof input === "object" && input !== null && "signal" in input;

function sourceOf([input, init]: Arguments): Source {
  const signal = init?.signal ?? (isRequest(input) ? input.signal : undefined);
  return { ...sourceHere(), timeoutMs: signal ? limitOf(signal) : null };
}

/** Deno's and Bun's own `fetch` opens its sockets out of reach, so only the proxy variables can redirect it. */
function reportNative([input, init]: Arguments, source: Source): void {
  const url = URL.parse(isRequest(input) ? input.url : String(input));
  if (!url?.protocol.startsWith("http")) return;
  const method = (init?.method ?? (isRequest(input) ? input.method : "GET")).toUpperCase();
  reportCall({ ...source, method, origin: url.origin, path: url.pathname + url.search });
}

export function hookFetch(): void {
  const isNative = process.versions.deno || process.versions.bun;
  wrap(globalThis, "fetch", (fetch) =>
    function (this: unknown, ...args: Arguments) {
      const source = guarded(() => sourceOf(args));
      const send = () => Reflect.apply(fetch, this, args);
      if (source && isNative) guarded(() => reportNative(args, source));
      return source && !isNative ? fetching.run(source, send) : send();
    });
}
