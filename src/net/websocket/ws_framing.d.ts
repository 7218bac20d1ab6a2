// The framing classes of `ws`, which it exports but @types/ws does not describe.
import { type Duplex, Writable } from "node:stream";

export class Receiver extends Writable {
  constructor(options: { isServer: boolean; maxPayload: number; skipUTF8Validation: boolean });
}

export class Sender {
  constructor(socket: Duplex);
  send(data: Uint8Array, options: { binary: boolean; mask: boolean; fin: boolean; compress: boolean }): void;
  ping(data: Uint8Array, mask: boolean): void;
  pong(data: Uint8Array, mask: boolean): void;
  close(code: number | undefined, reason: string, mask: boolean): void;
}
