// Mocks whose calls cannot be led to the proxy, and so are listed.
import { types } from "node:util";
import { sourceHere } from "../calls.ts";
import { emit, onEmit } from "../channel.ts";
import { guarded } from "../guard.ts";
import { framesAlong, onNewResource } from "../sites/trail.ts";
import { replaceGlobal, scope } from "./scope.ts";

const known = new WeakSet<object>();

/** jsdom's own would send a preflight, and hold the answer to CORS, as the mock does not. So it cannot stand in for one. */
export function listMockedXhr(): void {
  onEmit(() => guarded(coverXhr));
  onNewResource(coverXhr);
}

function coverXhr(): void {
  const found: unknown = Reflect.get(scope(), "XMLHttpRequest");
  if (typeof found !== "function" || known.has(found)) return;
  known.add(found);
  if (found.name === "XMLHttpRequest" && !types.isProxy(found)) return;
  const covered = new Proxy(found, {
    construct(mock, args, asked): object {
      guarded(() => {
        const { trail, test } = sourceHere();
        const why = 'a mock stands in for it; with axios, `adapter: "http"` in the tests\' set-up gets its calls swept';
        emit({ type: "unswept", what: "XMLHttpRequest", why, frames: framesAlong(trail), test });
      });
      return Reflect.construct(mock, args, asked === covered ? mock : asked);
    },
  });
  known.add(covered);
  replaceGlobal("XMLHttpRequest", covered);
}

/** Deno and Bun have no hook for a new promise, so this is looked for only where a test's body ends. */
export function listMockedNativeFetch(): void {
  const real = globalThis.fetch;
  onEmit((event) => {
    if (globalThis.fetch === real || event.type !== "test-end" && event.type !== "phase") return;
    const why = "a mock stands in for it, which is followed only on Node";
    emit({ type: "unswept", what: "fetch", why, frames: [], test: event.test });
  });
}
