import { redactUrl } from "../../base/redact/redact.ts";
import { isPreflight } from "../../net/http/cors.ts";
import { ProxyError } from "../../net/http/failures.ts";
import { answer, type ProxiedRequest, type Reply } from "../../net/http/message.ts";
import { pathOf } from "../../net/http/request_target.ts";
import type { Sender } from "./in_place.ts";

/** A request that a recording had no answer to, and that went nowhere else. */
export interface Gap {
  /** The test that was running. */
  readonly test: string | null;
  /** Its method and path. */
  readonly route: string;
  readonly message: string;
}

/** For stubs with nothing behind them. */
export function noStub(request: ProxiedRequest): Sender {
  const why = `no stub answers ${routeOf(request)}, and there is no target to send it to`;
  return {
    send: () =>
      isPreflight(request) ? Promise.resolve(allowed(request)) : Promise.reject(new ProxyError("no-stub", why)),
  };
}

/** For a recording with nothing behind it. Throws a `ProxyError`, unless it is a browser's preflight. */
export function notRecorded(request: ProxiedRequest, why: string, onGap?: (gap: Gap) => void): Reply {
  if (isPreflight(request)) return allowed(request);
  const route = routeOf(request);
  const message = `the recording has no answer to ${route}: ${why}`;
  // A page does not wait for a beacon, nor for what its browser sends by itself.
  const isUnheeded = request.origin?.page === "asset" && request.method !== "GET" &&
    request.headers.get("sec-fetch-mode") !== "navigate";
  if (!isUnheeded) onGap?.({ test: request.origin?.during ?? null, route, message });
  throw new ProxyError("not-recorded", message);
}

function routeOf({ method, url }: ProxiedRequest): string {
  return `${method} ${pathOf(redactUrl(url)).slice(0, 200)}`;
}

/** The page then sends its request, and can read what becomes of that. */
function allowed({ headers }: ProxiedRequest): Reply {
  const cors = {
    "access-control-allow-origin": headers.get("origin")!,
    "access-control-allow-credentials": "true",
    "access-control-allow-methods": headers.get("access-control-request-method")!,
    "access-control-allow-headers": headers.get("access-control-request-headers") ?? "",
    vary: "Origin",
  };
  return { ...answer(204, "", cors), source: "upstream" };
}
