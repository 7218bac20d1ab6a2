// @grpc/grpc-js looks a name up, connects, and starts TLS, each as a step of its own.
import type { OutgoingHttpHeaders } from "node:http2";
import type { Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { sourceHere } from "../calls.ts";
import type { Source } from "../call_info.ts";
import { guarded, watch, wrap } from "../guard.ts";
import { hasNamedHosts, isNamedHost } from "../named_hosts.ts";
import { onLoad } from "../runners/patch.ts";
import { callSitesOf } from "../sites/stack.ts";
import { continueFrom, type Trail, trailHere } from "../sites/trail.ts";
import { connectionOf } from "../sockets/connection.ts";
import { loadTls } from "../sockets/tls.ts";

const UNIT_MS: Record<string, number> = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };

/** For each intercepted name, an address that stands for it between the look-up and the socket. */
const names: string[] = [];
const STAND_IN = "127.255.255.";

let hasHookedTls = false;

export function nameBehind(host: string): string {
  return host.startsWith(STAND_IN) && names[Number(host.slice(STAND_IN.length)) - 1] || host;
}

/** An intercepted name need not exist, and its address would not say which service it is. */
export function hookGrpcLookup(): void {
  if (!hasNamedHosts) return;
  const dns: typeof import("node:dns") = require("node:dns");
  const isForGrpc = () => callSitesOf().some((site) => /@grpc.grpc-js/.test(site.getFileName() ?? ""));
  wrap(dns.promises, "lookup", (lookup) =>
    function (this: unknown, ...args: [string]) {
      const [name] = args;
      if (!guarded(() => isNamedHost(name) && isForGrpc())) return Reflect.apply(lookup, this, args);
      if (!names.includes(name)) names.push(name);
      return Promise.resolve([{ address: STAND_IN + (names.indexOf(name) + 1), family: 4 }]);
    });
}

/** Its socket was routed as a plain one. If TLS follows, that takes a connection of its own, which is routed as such. */
export function hookGrpcTls(): void {
  if (hasHookedTls) return;
  hasHookedTls = true;
  wrap(loadTls(), "connect", (connect) =>
    function (this: unknown, ...args: [ConnectionOptions?, ...unknown[]]) {
      const socket = args[0]?.socket as Socket | undefined;
      const connection = connectionOf(socket);
      if (connection?.isRedirected && socket!.bytesWritten === 0) {
        socket!.destroy();
        args[0] = { ...args[0], socket: undefined, host: connection.host, port: connection.port };
      }
      return Reflect.apply(connect, this, args);
    });
}

/** Calls queue for the name and then for the connection, and all go on in the callback that brings either. */
export function followGrpcQueues(): void {
  const trails = new WeakMap<object, Trail>();
  type Exports = Record<string, { prototype: Record<string, () => void> } | undefined>;
  onLoad<Exports>(/@grpc\/grpc-js\/build\/src\/(resolving|load-balancing)-call\.js$/, ({ exports }) => {
    const { prototype } = exports.ResolvingCall ?? exports.LoadBalancingCall ?? {};
    const step = ["getConfig", "doPick"].find((name) => prototype?.[name]);
    if (!step) return;
    watch(prototype!, step, (call) => {
      if (trails.has(call)) continueFrom(trails.get(call));
      else trails.set(call, trailHere());
    });
  });
}

export function grpcCallOf(headers: OutgoingHttpHeaders): Source | undefined {
  if (!String(headers["content-type"]).startsWith("application/grpc")) return;
  const [, count, unit] = /^(\d+)(\w)$/.exec(String(headers["grpc-timeout"])) ?? [];
  return { ...sourceHere(), timeoutMs: unit ? Number(count) * UNIT_MS[unit] : null };
}
