import { asBuffer } from "../../base/as_buffer.ts";

const [SERVER_NAME, ALPN] = [0, 16];

/** The record's and the message's headers, the version and the random bytes (RFC 8446, 4.1.2). */
const FIXED_BYTES = 5 + 4 + 2 + 32;

export interface ClientHello {
  servername?: string;
  /** Those that it offers by ALPN. */
  protocols: string[];
}

/** What a TLS client asks for, as far as these first bytes of it tell. */
export function readClientHello(first: Uint8Array): ClientHello {
  const bytes = asBuffer(first);
  const hello: ClientHello = { protocols: [] };
  const after = (at: number, lengthBytes: number): number =>
    at + lengthBytes <= bytes.length ? at + lengthBytes + bytes.readUIntBE(at, lengthBytes) : Infinity;
  // The session's id, the ciphers and the compression methods come before the extensions.
  const extensions = after(after(after(FIXED_BYTES, 1), 2), 1);
  const last = Math.min(after(extensions, 2), bytes.length);
  for (let at = extensions + 2, end; (end = after(at + 2, 2)) <= last; at = end) {
    const type = bytes.readUInt16BE(at);
    if (type === SERVER_NAME) hello.servername = bytes.toString("latin1", at + 9, end);
    for (let name = at + 6; type === ALPN && name < end; name = after(name, 1)) {
      hello.protocols.push(bytes.toString("latin1", name + 1, after(name, 1)));
    }
  }
  return hello;
}
