import type { Socket } from "node:net";
import process from "node:process";

/** libuv's code for a connection that was closed in order. */
const UV_EOF = -4095;

/** What Deno's TLS sockets are made of, which is not a documented API and so stays behind this file. */
interface Internals {
  _handle?: { emitEof?(): void };
  _readableState: { ended: boolean };
}

interface Bindings {
  binding(name: "stream_wrap"): { streamBaseState: Int32Array; kReadBytesOrError: number };
}

/**
 * Deno ends a TLS socket in the same way whether the connection beneath was closed or reset. This tells of a reset, before
 * that end, unless the peer had already closed TLS itself. Other runtimes give an error, and there it does nothing.
 */
export function onHiddenReset(socket: Socket, tell: () => void): void {
  socket.once("secureConnect", () => {
    const { _handle: handle, _readableState: state } = socket as unknown as Internals;
    const emitEof = handle?.emitEof;
    if (!emitEof) return;
    handle.emitEof = () => {
      const { streamBaseState, kReadBytesOrError } = (process as unknown as Bindings).binding("stream_wrap");
      const read = streamBaseState[kReadBytesOrError];
      if (read < 0 && read !== UV_EOF && !state.ended) tell();
      emitEof.call(handle);
    };
  });
}
