import type { Socket } from "node:net";

/**
 * Keeps a failed write from destroying a socket that still has bytes to read. The reading side still reports the end, after
 * whatever came before it. It relies on `net.Socket` writing through `_write` and `_writev`.
 */
export function ignoreWriteErrors(socket: Socket): void {
  if (Object.hasOwn(socket, "_write")) return;
  const { _write, _writev } = socket;
  socket._write = (chunk, encoding, done) => _write.call(socket, chunk, encoding, () => done());
  socket._writev = _writev && ((chunks, done) => _writev.call(socket, chunks, () => done()));
}
