import net, { type Socket, type TcpNetConnectOpts } from "node:net";
import { countDescriptor, hasDescriptorFor, outOfDescriptors } from "../../base/descriptors.ts";
import { DIRECT } from "../http/direct.ts";
import { ProxyError } from "../http/failures.ts";
import type { Target } from "../http/target.ts";
import { isHandshaking } from "../../base/runtime/tls_handshake.ts";

export type Connect = (options: TcpNetConnectOpts) => Socket;

/** A connection that cannot be used yet. To destroy its socket gives it up. */
export interface Opening<Connection> {
  readonly socket: Socket;
  readonly opened: Promise<Connection>;
}

/** Opens a socket to a host. Throws a `ProxyError` if the process can hold no more sockets. */
export function openSocket(
  { hostname: host, port }: Target,
  connect: Connect = net.connect,
): Socket {
  if (!hasDescriptorFor("upstream")) throw new ProxyError("overloaded", outOfDescriptors());
  const socket = connect({ host, port, autoSelectFamily: true, allowHalfOpen: true, ...DIRECT });
  countDescriptor(socket);
  return socket.setNoDelay(true);
}

/** Whether it can carry a request at once. */
export function isConnected(socket: Socket): boolean {
  return !socket.connecting && !isHandshaking(socket);
}
