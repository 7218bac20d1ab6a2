import type { Duplex } from "node:stream";

/** The largest message that is read whole. A larger one closes the connection with 1009. */
export const MESSAGE_LIMIT = 64 * 1024 * 1024;

/** How far a peer is read ahead of a fault that holds its messages back. */
export const READ_AHEAD_BYTES = 1024 * 1024;

/** Reported for a close frame with no code, and for an end with no close frame. Neither may be sent (RFC 6455, 7.4.1). */
export const NO_CODE = 1005;
export const NO_FRAME = 1006;

export interface Closing {
  readonly by: "client" | "upstream" | "proxy";
  readonly code: number;
}

export type SocketEvent =
  & { /** When it arrived, by `performance.now()`. */ at: number }
  & (
    | { type: "message"; data: Uint8Array; binary: boolean }
    | { type: "ping" | "pong"; data: Uint8Array }
    | { type: "close"; code: number; reason: string }
  );

/** One end of a WebSocket, seen as whole messages. */
export interface Peer {
  readonly events: AsyncIterable<SocketEvent>;
  /** Resolves when the peer can take more. */
  send(event: SocketEvent): Promise<void> | void;
  /** Ends the connection after what was sent, with no close frame of its own. */
  end(): void;
}

export type MessageFilter = (events: AsyncIterable<SocketEvent>) => AsyncIterable<SocketEvent>;

/** Counts what passes one way: raw bytes through `add`, or whole messages straight into the sums. */
export interface Meter {
  bytes: number;
  counter?: { count: number };
  add(chunk: Uint8Array): void;
}

/** The upstream's end of an accepted upgrade, and what faults want done to its messages if it is a WebSocket. */
export interface Tunnel {
  readonly upstream: Duplex | Peer;
  /** As the upstream named it in `Upgrade`. */
  readonly protocol: string;
  readonly toClient: MessageFilter[];
  readonly toServer: MessageFilter[];
  /** Measured at the client's end: after faults for messages to it, and before faults for messages from it. */
  meters?: { fromClient: Meter; toClient: Meter };
  /** Who began to close it. */
  closing?: Closing;
}

/** Only the first counts, since all that follows is an answer to it. */
export function noteClosing(tunnel: Tunnel, by: Closing["by"], code: number): void {
  tunnel.closing ??= { by, code };
}

/** Thrown by a filter to close both ends with a close frame. */
export class CloseSocket extends Error {
  readonly code: number;

  constructor(code: number) {
    super(`the WebSocket was closed with ${code}`);
    this.code = code;
  }
}

export function tunnelTo(upstream: Duplex | Peer, protocol = "websocket"): Tunnel {
  return { upstream, protocol, toClient: [], toServer: [] };
}

/** An event's weight in a queue. The constant keeps a flood of empty messages bounded too. */
export function weighEvent(event: SocketEvent): number {
  return 128 + (event.type === "close" ? 0 : event.data.length);
}
