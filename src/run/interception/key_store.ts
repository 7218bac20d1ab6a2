import { Buffer } from "node:buffer";

const oid = (hex: string): Buffer => der(0x06, Buffer.from(hex, "hex"));

const DATA = oid("2a864886f70d010701");
const CERTIFICATE_BAG = oid("2a864886f70d010c0a0103");
const X509 = oid("2a864886f70d01091601");
/** Java trusts only the certificates that have this attribute of Oracle's. */
const TRUSTED_FOR = oid("6086480186f966adca7b0101");
const ANY_USE = oid("551d2500");

function der(tag: number, ...parts: Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const digits = content.length.toString(16);
  const size = Buffer.from(digits.padStart(digits.length + digits.length % 2, "0"), "hex");
  return Buffer.concat([Buffer.from(content.length < 128 ? [tag] : [tag, 0x80 + size.length]), size, content]);
}

const sequence = (...parts: Uint8Array[]): Buffer => der(0x30, ...parts);
const set = (part: Uint8Array): Buffer => der(0x31, part);
const typed = (type: Buffer, bytes: Uint8Array): Buffer => sequence(type, der(0xa0, der(0x04, bytes)));

/**
 * Certificates in Base64, as a trust store for Java. It is PKCS #12 (RFC 7292) with no encryption and no checksum, so it
 * opens with whatever `trustStorePassword` the user has set.
 */
export function toKeyStore(certificates: readonly string[]): Uint8Array {
  const trusted = set(sequence(TRUSTED_FOR, set(ANY_USE)));
  const bags = certificates.map((base64) =>
    sequence(CERTIFICATE_BAG, der(0xa0, typed(X509, Buffer.from(base64, "base64"))), trusted)
  );
  const version = der(0x02, Buffer.from([3]));
  return sequence(version, typed(DATA, sequence(typed(DATA, sequence(...bags)))));
}
