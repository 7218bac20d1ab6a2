import { createHash } from "node:crypto";
import { HeaderList } from "../http/header_list.ts";

/** RFC 6455, 4.2.2. */
const GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

/** The headers that accept a handshake with this `Sec-WebSocket-Key`. */
export function accepting(key: string | undefined): HeaderList {
  return new HeaderList(["Sec-WebSocket-Accept", createHash("sha1").update(key + GUID).digest("base64")]);
}
