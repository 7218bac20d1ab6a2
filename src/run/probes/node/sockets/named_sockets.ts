import { Socket } from "node:net";
import { guarded, wrap } from "../guard.ts";
import { hasNamedHosts, isNamedSocket, proxy } from "../named_hosts.ts";
import { hostOf, openerOf, readArguments } from "./opening.ts";

/**
 * For where there is no plan to follow, as with a proxy that only serves. SDKs bring agents of their own, which ignore proxy
 * variables, as `fetch` does on Node 20. All of them end in a socket.
 */
export function leadNamedSockets(): void {
  if (!hasNamedHosts) return;
  wrap(Socket.prototype, "connect", (connect) =>
    function (this: Socket, ...args: unknown[]) {
      return Reflect.apply(connect, this, ledIfNamed(args));
    });
}

/** The arguments for `connect` that lead a named host's socket to the proxy's own port, where its `Host` tells it apart. */
export function ledIfNamed(args: unknown[]): unknown[] {
  return guarded(() => {
    const { options, onConnect } = readArguments(args);
    if (!options?.port || options.chaosDirect || options.path || options.socket) return;
    const isHttp = () => {
      const { isHttp, isUndici } = openerOf(options);
      return isHttp || isUndici;
    };
    if (!isNamedSocket(hostOf(options), Number(options.port), isHttp)) return;
    return [{ ...options, ...proxy }, ...onConnect ? [onConnect] : []];
  }) ?? args;
}
