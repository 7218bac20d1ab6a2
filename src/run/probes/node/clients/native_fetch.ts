// Deno's and Bun's own `fetch` opens its sockets out of reach. For a plain URL it says the same to a proxy as to the server.
import process from "node:process";
import type { Source } from "../call_info.ts";
import { reportCall, reportUnswept } from "../calls.ts";
import { hasProxyVariables, hostIn, isLoopback, isNamedHost } from "../named_hosts.ts";
import { askRoute } from "../sockets/route.ts";
import { withDenoClient } from "./deno_clients.ts";

export type Arguments = [input: unknown, init?: RequestInit];
type Send = (args?: Arguments) => Promise<Response>;

/** The options by which a caller chooses its own way to the server. */
const OWN_WAYS = ["client", "proxy", "unix"];

export const isRequest = (input: unknown): input is Request =>
  typeof input === "object" && input !== null && "signal" in input;

/** Gives nothing if the call is to be made as it is. The proxy variables lead it to a named or remote host. */
export function fetchNatively(args: Arguments, source: Source, send: Send): Promise<Response> | undefined {
  const [input, init] = args;
  const url = URL.parse(isRequest(input) ? input.url : String(input));
  if (!url?.protocol.startsWith("http")) return;
  const method = (init?.method ?? (isRequest(input) ? input.method : "GET")).toUpperCase();
  const call = { ...source, method, origin: url.origin, path: url.pathname + url.search };
  const tls = url.protocol === "https:";
  const [host, port] = [hostIn(url), Number(url.port) || (tls ? 443 : 80)];
  if (OWN_WAYS.some((name) => Reflect.get(init ?? {}, name))) {
    return void reportUnswept(call, "its client has a way of its own to the server", { goesOut: true });
  }
  const goesByVariables = isNamedHost(host, port) || tls && hasProxyVariables && !isLoopback(host);
  if (tls && !goesByVariables) {
    return void reportUnswept(call, `this runtime's fetch is followed over TLS only with --intercept ${url.host}`, {
      goesOut: true,
    });
  }
  reportCall(call);
  if (goesByVariables) return;
  return askRoute({ host, port, tls, asProxy: true }).then(({ port }) =>
    port ? through(`http://127.0.0.1:${port}`, source, args, send) : send()
  );
}

function through(proxy: string, { test }: Source, [input, init]: Arguments, send: Send): Promise<Response> {
  if (process.versions.bun) return send([input, { ...init, proxy } as RequestInit]);
  return withDenoClient(proxy, test, (client) => send([input, { ...init, client } as RequestInit]));
}
