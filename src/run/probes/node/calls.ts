import { AsyncLocalStorage } from "node:async_hooks";
import { errorMonitor } from "node:events";
import type { Socket } from "node:net";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { emit } from "./channel.ts";
import { currentTest } from "./current_test.ts";
import { guarded } from "./guard.ts";
import { framesAlong, trailHere } from "./sites/trail.ts";
import { connectionOf } from "./sockets/connection.ts";
import type { Asking, Call, Source } from "./call_info.ts";

// Fake timers may replace `performance`, and only Node measures its loop.
const { eventLoopUtilization } = process.versions.deno || process.versions.bun ? {} : performance;

const askings = new AsyncLocalStorage<Asking>();

/** Notes in `asking` whether `ask` leads to a client. */
export function whileAsking<Result>(asking: Asking, ask: () => Result): Result {
  return askings.run(asking, ask);
}

/** Every client's hook starts with this. */
export function sourceHere(): Source {
  const asking = askings.getStore();
  if (asking) asking.hasReachedClient = true;
  return { trail: trailHere(), test: currentTest(), asking };
}

export function originOf(protocol: string, host: string, port: number | string): string {
  return new URL(`${protocol}//${host.includes(":") && host[0] !== "[" ? `[${host}]` : host}:${port}`).origin;
}

/** Whether a request is addressed to a proxy, and not to the server that it is for. */
export function isForProxy({ method, path }: { method: string; path: string }): boolean {
  return method === "CONNECT" || /^https?:\/\//.test(path);
}

const urlOf = (call: Call) => isForProxy(call) ? call.path : call.origin + call.path;

export function reportCall(call: Call, localPort?: number): void {
  const { method, test, timeoutMs, isLastResort } = call;
  const [frames, busyMs] = [framesAlong(call.trail), eventLoopUtilization?.().active];
  emit({ type: "call", method, url: urlOf(call), localPort, frames, test, timeoutMs, isLastResort, busyMs });
}

export function reportUnswept(call: Call, why: string, more?: { isRefusal?: true; goesOut?: boolean }): void {
  emit({
    type: "unswept",
    what: `${call.method} ${urlOf(call)}`,
    why,
    frames: framesAlong(call.trail),
    test: call.test,
    ...more,
  });
}

/** Reports a request that is about to be written to this socket. */
export function reportOn(socket: Socket, call: Call): void {
  const connection = connectionOf(socket);
  if (connection?.isIgnored || call.method === "CONNECT") return;
  if (connection?.isMock && call.asking) return void (call.asking.mockSocket = connection);
  const obstacle = connection ? connection.obstacle : "its client does not send it over a TCP socket";
  if (obstacle) reportUnswept(call, obstacle, { goesOut: !connection?.isMock && socket.remotePort !== undefined });
  else reportCall(call, socket.localPort);
}

/** Whether a client tried to connect and could not, as opposed to giving up. */
export function isConnectError(error: unknown): boolean {
  const { syscall, errors } = Object(error) as { syscall?: string; errors?: unknown[] };
  return syscall === "connect" || syscall === "getaddrinfo" || Array.isArray(errors) && errors.some(isConnectError);
}

/** A socket has no port of its own until it connects, and holds back what is written to it until then. */
export function reportWhenConnected(socket: Socket, call: () => Call): void {
  if (socket.destroyed) return;
  if (!socket.connecting) return reportOn(socket, call());
  const { waiting } = connectionOf(socket) ?? {};
  if (!waiting || waiting.push(call) > 1) return;
  const report = () => guarded(() => waiting.splice(0).forEach((call) => reportOn(socket, call())));
  socket.prependOnceListener("connect", report);
  socket.once(errorMonitor as never, (error: unknown) => isConnectError(error) && report());
}
