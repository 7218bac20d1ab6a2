import { Socket } from "node:net";
import process from "node:process";
import { isAllowed } from "./channel.ts";

/** The proxy's address, and a pattern for the `host:port` of each socket that is to be led to it. */
const [host, port, pattern] = (isAllowed("env") && process.env.CHAOS_INTERCEPTED || "").split(" ");

export const hasNamedHosts: boolean = Boolean(pattern);

/** Whether the user has named this as a service. With no port, whether on any. */
export function isNamedHost(name: string, port?: number): boolean {
  if (!pattern) return false;
  const ports = port ? [port] : pattern.match(/\d+/g) ?? [];
  return ports.some((port) => new RegExp(pattern, "i").test(`${name}:${port}`));
}

/**
 * For a proxy that only serves, and so has no plan. Node's and Bun's SDKs bring agents of their own, which ignore proxy
 * variables, as `fetch` does on Node 20. All of them end in a socket, so this leads those to the proxy, which knows the
 * host by `Host`.
 */
export function leadNamedHosts(): void {
  if (!pattern) return;
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (this: Socket, ...args: unknown[]): Socket {
    // net.connect hands its arguments over as one marked array.
    const given = Array.isArray(args[0]) ? args[0] : args;
    const [options] = given;
    if (options?.port && !options.chaosDirect && isNamedHost(options.host || "localhost", options.port)) {
      given[0] = { ...options, host, port: Number(port) };
    }
    return Reflect.apply(connect, this, args);
  };
}

/** Node 22 greets NODE_USE_ENV_PROXY with a warning, which is no part of the program's output. */
export function hideProxyWarning(): void {
  if (pattern && process.version.startsWith("v22.")) {
    const { emit } = process;
    process.emit = function (this: unknown, ...args: [string, { code?: string }?]) {
      return args[0] === "warning" && args[1]?.code === "UNDICI-EHPA" ? false : Reflect.apply(emit, this, args);
    } as typeof emit;
  }
}
