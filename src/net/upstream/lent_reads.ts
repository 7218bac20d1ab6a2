import { Buffer } from "node:buffer";
import net, { type Socket, type TcpNetConnectOpts } from "node:net";

type Borrower = (bytes: Uint8Array) => void;

const buffer = new Uint8Array(64 * 1024);
const borrowers = new WeakMap<Socket, (borrower?: Borrower) => void>();

/** Connects as `net.connect` does, but reads into one buffer for all such sockets, which spares each read its own. */
export function connectLending(options: TcpNetConnectOpts): Socket {
  let borrower: Borrower | undefined;
  const callback = (length: number): boolean => {
    const bytes = buffer.subarray(0, length);
    if (!borrower) return socket.push(Buffer.from(bytes));
    borrower(bytes);
    return true;
  };
  const socket = net.connect({ ...options, onread: { buffer, callback } });
  borrowers.set(socket, (next) => borrower = next);
  return socket;
}

/**
 * Has such a socket give its reads to `borrower` in place of `data` events, or go back to those. The bytes are valid only
 * during the call. It does nothing to any other socket.
 */
export function lendReads(socket: Socket, borrower: Borrower | undefined): void {
  borrowers.get(socket)?.(borrower);
}
