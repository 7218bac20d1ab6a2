/**
 * Node's and Bun's SDKs bring agents of their own, which ignore proxy variables, as `fetch` does on Node 20. All of them
 * end in a socket, so this leads those to the proxy, which knows the host by `Host`. Deno needs no such help, and
 * would ask for permission to read the variable.
 */
export const NODE_HOOK: string = String
  .raw`// Written by chaos-edge: connects to the proxy in place of the hosts that it intercepts.
if (!process.versions.deno && process.env.CHAOS_INTERCEPTED) {
  const { Socket } = require("node:net");
  const [host, port, pattern] = process.env.CHAOS_INTERCEPTED.split(" ");
  const intercepted = new RegExp(pattern, "i");
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...args) {
    // net.connect hands its arguments over as one marked array.
    const given = Array.isArray(args[0]) ? args[0] : args;
    const [options] = given;
    if (options?.port && !options.chaosDirect && intercepted.test((options.host || "localhost") + ":" + options.port)) {
      given[0] = { ...options, host, port: Number(port) };
    }
    return connect.apply(this, args);
  };

  // Node 22 greets NODE_USE_ENV_PROXY with a warning, which is no part of the program's output.
  if (process.version.startsWith("v22.")) {
    const { emit } = process;
    process.emit = function (...args) {
      return args[0] === "warning" && args[1]?.code === "UNDICI-EHPA" ? false : emit.apply(this, args);
    };
  }
}
`;
