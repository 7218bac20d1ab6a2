import type { Refusal } from "../src/base/api.ts";
import type { Log } from "../src/base/log.ts";
import { ConfigError } from "../src/rules/config/error.ts";
import { reason } from "../src/base/reason.ts";
import { Refused } from "../src/net/http/refused.ts";
import { StoreDown, Unreadable } from "../src/engine/store/store.ts";
import type { Ctx } from "./route.ts";

/** The one shape in which every control route refuses. */
export function refusalResponse(c: Ctx, error: unknown, log: Log, more?: Partial<Refusal>): Response {
  const status = error instanceof Refused
    ? error.status
    : error instanceof ConfigError
    ? 400
    : error instanceof StoreDown || error instanceof Unreadable
    ? 503
    : 500;
  if (status === 500) log.warn(`a request failed inside the proxy, which is a bug: ${(error as Error).stack ?? error}`);
  const issues = error instanceof ConfigError ? error.issues : [];
  return c.json({ ok: false, error: reason(error), issues, ...more } satisfies Refusal, status);
}
