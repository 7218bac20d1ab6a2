import { Buffer } from "node:buffer";
import type { Duplex } from "node:stream";
// This is `ws` under another name, because Bun replaces "ws" with a stand-in that has no framing classes.
// @ts-types="./ws_framing.d.ts"
import { Receiver, Sender } from "ws-framing";
import { asBuffer } from "../../base/as_buffer.ts";
import { drained } from "../http/body.ts";
import { Channel } from "../http/channel.ts";
import { closeGently } from "../http/close_gently.ts";
import {
  CloseSocket,
  MESSAGE_LIMIT,
  NO_CODE,
  noteClosing,
  type Peer,
  READ_AHEAD_BYTES,
  type SocketEvent,
  type Tunnel,
  weighEvent,
} from "../http/tunnel.ts";

/** Reads and writes whole messages on a socket whose handshake is done. `side` is who is at its other end. */
export function framedPeer(socket: Duplex, side: "client" | "upstream", tunnel: Tunnel): Peer {
  const events = new Channel<SocketEvent>(socket, READ_AHEAD_BYTES);
  const push = (event: SocketEvent): void => events.push(event, weighEvent(event));
  const receiver = new Receiver({ isServer: side === "client", maxPayload: MESSAGE_LIMIT, skipUTF8Validation: true })
    .on(
      "message",
      (data: Uint8Array, binary: boolean) => push({ type: "message", data, binary, at: performance.now() }),
    )
    .on("ping", (data: Uint8Array) => push({ type: "ping", data, at: performance.now() }))
    .on("pong", (data: Uint8Array) => push({ type: "pong", data, at: performance.now() }))
    .on("conclude", (code: number, reason: Buffer) => {
      // A fault may hold the frame back until the connection has ended.
      noteClosing(tunnel, side, code);
      push({ type: "close", code, reason: reason.toString(), at: performance.now() });
    })
    .on("error", (error) => events.close(new CloseSocket(isTooLarge(error) ? 1009 : 1002)));
  socket.on("data", (chunk: Uint8Array) => receiver.write(chunk));
  socket.on("end", () => events.close()).on("close", () => events.close()).resume();
  if (socket.readableEnded || socket.destroyed) events.close();

  const sender = new Sender(socket);
  const mask = side === "upstream";
  return {
    events,
    send(event): Promise<void> | void {
      if (!socket.writable) return;
      if (event.type === "close") {
        return sender.close(event.code === NO_CODE ? undefined : event.code, event.reason, mask);
      }
      // As a Buffer, `ws` masks a copy, so the same message can be sent twice.
      const data = asBuffer(event.data);
      if (event.type === "message") sender.send(data, { binary: event.binary, mask, fin: true, compress: false });
      else sender[event.type](data, mask);
      if (socket.writableNeedDrain) return drained(socket);
    },
    end: () => closeGently(socket),
  };
}

function isTooLarge(error: Error): boolean {
  return "code" in error && error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH";
}
