import { Socket } from "node:net";
import process from "node:process";

/**
 * Node's and Bun's SDKs bring agents of their own, which ignore proxy variables, as `fetch` does on Node 20. All of them
 * end in a socket, so this leads those to the proxy, which knows the host by `Host`.
 */
export function leadNamedHosts(setting: string): void {
  const [host, port, pattern] = setting.split(" ");
  const intercepted = new RegExp(pattern, "i");
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (this: Socket, ...args: unknown[]): Socket {
    // net.connect hands its arguments over as one marked array.
    const given = Array.isArray(args[0]) ? args[0] : args;
    const [options] = given;
    if (options?.port && !options.chaosDirect && intercepted.test(`${options.host || "localhost"}:${options.port}`)) {
      given[0] = { ...options, host, port: Number(port) };
    }
    return Reflect.apply(connect, this, args);
  };

  // Node 22 greets NODE_USE_ENV_PROXY with a warning, which is no part of the program's output.
  if (process.version.startsWith("v22.")) {
    const { emit } = process;
    process.emit = function (this: unknown, ...args: [string, { code?: string }?]) {
      return args[0] === "warning" && args[1]?.code === "UNDICI-EHPA" ? false : Reflect.apply(emit, this, args);
    } as typeof emit;
  }
}
