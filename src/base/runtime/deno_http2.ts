import type { Http2Session } from "node:http2";
import type { Socket } from "node:net";
import { batchWrites } from "../write_batch.ts";

/** Past this, frames stay in nghttp2, where they hold their streams back. */
const UNWRITTEN_BYTES = 256 * 1024;

/** Deno's binding to nghttp2, which is not a documented API and so stays behind this file. */
interface Handle {
  receive(bytes: Uint8Array): void;
  getOutgoingChunk(): Uint8Array | undefined;
  sendPending(): void;
  destroy(...args: unknown[]): void;
  lastSentGoawayCode?(): number;
  /** Closes the session, once nghttp2 has no more to read or write. */
  onstreamclose(): void;
}

const givenUp = new WeakSet<Http2Session>();

/** Whether Deno has ended a session for what its peer sent. It may give no error for that, as other runtimes do. */
export function wasGivenUp(session: Http2Session): boolean {
  return givenUp.has(session);
}

/**
 * Deno writes to, and frees, an nghttp2 session from inside that session's own callbacks, so a peer's ordinary GOAWAY can
 * crash the process. This holds both back until nghttp2 has returned. It also sends each turn's frames together, where
 * Deno makes a system call for each, and only while the socket takes them, where Deno fills the peer's whole window. On
 * other runtimes it does nothing.
 */
export function mendOnDeno<Session extends Http2Session>(session: Session, socket: Socket): Session {
  const key = Object.getOwnPropertySymbols(session).find(({ description }) => description === "kHandle");
  const handle: Handle | undefined = key && Reflect.get(session as object, key);
  if (!handle?.getOutgoingChunk) return session;
  const { receive, getOutgoingChunk, sendPending, destroy, onstreamclose } = handle;
  let isInside = false;
  const inside = <Given, Result>(call: (given: Given) => Result, given: Given): Result => {
    isInside = true;
    try {
      return call.call(handle, given);
    } finally {
      isInside = false;
    }
  };
  handle.receive = (bytes) => inside(receive, bytes);
  handle.getOutgoingChunk = () =>
    isInside || socket.writableLength > UNWRITTEN_BYTES ? undefined : inside(getOutgoingChunk, undefined);
  socket.on("drain", () => session.destroyed || handle.sendPending());
  // What is held back here goes with the send that is under way, or that follows every read.
  handle.sendPending = () => {
    if (isInside) return;
    batchWrites(socket);
    sendPending.call(handle);
  };
  handle.destroy = (...args) => isInside ? queueMicrotask(() => handle.destroy(...args)) : destroy.apply(handle, args);
  handle.onstreamclose = () => {
    if (!session.destroyed && (handle.lastSentGoawayCode?.() ?? 0) > 0) givenUp.add(session);
    onstreamclose.call(handle);
  };
  return session;
}
