import type { Socket } from "node:net";
import process from "node:process";

/** libuv's code for a connection that was closed in order. */
const UV_EOF = -4095;

interface Reader {
  readStart(): number;
  readStop(): number;
}

/** What Deno's TLS sockets are made of, which is not a documented API and so stays behind this file. */
interface Handle extends Reader {
  _nativeTcpHandle?: Reader | null;
  /** Takes what was read from the connection. */
  receive(bytes: Uint8Array): void;
  emitEof(): void;
  setHandle(owner: object): void;
  close(done?: () => void): void;
}

type Written = string | Uint8Array;

interface Internals {
  _handle?: Handle | null;
  _readableState: { ended: boolean };
  _writeGeneric(isMany: boolean, data: Written | { chunk: Written }[], encoding: string, done: () => void): void;
}

interface Bindings {
  binding(name: "stream_wrap"): { streamBaseState: Int32Array; kReadBytesOrError: number };
}

/** What is read during a pause is handed over as one chunk, which costs a fast body less than several. */
const READ_AHEAD_BYTES = 256 * 1024;

const NOBODY = {};

const reset = new WeakSet<Socket>();

/** For every TLS socket, as soon as it is made. On other runtimes it does nothing. */
export function mendTlsOnDeno<Secure extends Socket>(socket: Secure): Secure {
  let mended: Handle | undefined;
  const mend = (): void => {
    const { _handle: handle } = socket as unknown as Internals;
    if (!handle?._nativeTcpHandle || handle === mended) return;
    mended = handle;
    pauseBeneath(handle);
    noteReset(handle, socket);
    freeOnClose(handle);
  };
  mend();
  if (!mended) return socket;
  finishEmptyWrites(socket as unknown as Internals);
  keepUnread(socket);
  // Each of a host's addresses is tried with a new handle.
  return socket.connecting ? socket.on("connectionAttempt", mend).prependOnceListener("connect", mend) : socket;
}

/**
 * Deno ends a TLS socket in the same way whether the connection beneath was closed or reset. This tells which, by the time
 * of that end, unless the peer had already closed TLS itself. Other runtimes give an error.
 */
export function wasReset(socket: Socket): boolean {
  return reset.has(socket);
}

/**
 * Deno pauses TLS and not the connection beneath, so it decrypts without bound into a buffer. On resuming it hands that
 * over, and if the socket pauses again for it, loses the end that was to follow.
 */
function pauseBeneath(handle: Handle): void {
  const { readStart, readStop, receive } = handle;
  /** What has come since TLS was paused, if it is. */
  let ahead: number | undefined;
  let isHandingOver = false;
  handle.receive = (bytes) => {
    if (ahead !== undefined && (ahead += bytes.length) > READ_AHEAD_BYTES) handle._nativeTcpHandle?.readStop();
    receive.call(handle, bytes);
  };
  handle.readStop = () => {
    ahead ??= 0;
    return isHandingOver ? 0 : readStop.call(handle);
  };
  handle.readStart = () => {
    if ((ahead ?? 0) > READ_AHEAD_BYTES) handle._nativeTcpHandle?.readStart();
    ahead = undefined;
    if (isHandingOver) return 0;
    isHandingOver = true;
    try {
      return readStart.call(handle);
    } finally {
      isHandingOver = false;
      if (ahead !== undefined) readStop.call(handle);
    }
  };
}

function noteReset(handle: Handle, socket: Socket): void {
  const { emitEof } = handle;
  handle.emitEof = () => {
    const { streamBaseState, kReadBytesOrError } = (process as unknown as Bindings).binding("stream_wrap");
    const read = streamBaseState[kReadBytesOrError];
    // TLS's own close may be waiting behind a pause.
    handle.readStart();
    if (read < 0 && read !== UV_EOF && !(socket as unknown as Internals)._readableState.ended) reset.add(socket);
    emitEof.call(handle);
  };
}

/** An empty write is how to hear that those before it have left. Deno may never finish one, nor start the next. */
function finishEmptyWrites(socket: Internals): void {
  const { _writeGeneric } = socket;
  socket._writeGeneric = (isMany, data, encoding, done) => {
    const isEmpty = Array.isArray(data) ? data.every(({ chunk }) => chunk.length === 0) : data.length === 0;
    if (isEmpty) done();
    else _writeGeneric.call(socket, isMany, data, encoding, done);
  };
}

/** On `finish`, Deno destroys a socket whose end has come, with whatever is still to be read before that end. */
function keepUnread(socket: Socket): void {
  const listeners = socket.listeners("finish");
  socket.removeAllListeners("finish").on("finish", () => {
    if (socket.readableLength === 0) { for (const listener of listeners) listener.call(socket); }
  });
}

/** A handle holds on to itself, and Deno lets go only if a handshake began: not without a connection, or a whole hello. */
function freeOnClose(handle: Handle): void {
  const { close } = handle;
  handle.close = (done) =>
    close.call(handle, () => {
      handle.setHandle(NOBODY);
      done?.();
    });
}
