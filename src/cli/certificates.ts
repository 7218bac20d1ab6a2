import { createPrivateKey, X509Certificate } from "node:crypto";
import { decodeConfig } from "../config/decode.ts";
import { readConfigFile } from "../config/read.ts";
import { reason } from "../http/failures.ts";
import type { Identity } from "../tls/authority.ts";
import { type Flags, UsageError } from "./flags.ts";

/** The certificate and key that the flags name. Each is checked here, since a client would only see a broken handshake. */
export function ownIdentity({ tlsCert, tlsKey }: Flags): Identity | undefined {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) {
    throw new UsageError("--tls-cert and --tls-key go together; give both, even if they are one file");
  }
  const [cert, certificate] = readPem("--tls-cert", tlsCert, "a certificate", (text) => new X509Certificate(text));
  const [key, privateKey] = readPem("--tls-key", tlsKey, "an unencrypted private key", (key) => {
    // OpenSSL would ask the terminal for the passphrase.
    if (key.includes("ENCRYPTED")) throw new Error();
    return createPrivateKey(key);
  });
  if (!certificate.checkPrivateKey(privateKey)) {
    throw new UsageError(`--tls-key: ${tlsKey} is not the key of ${tlsCert}`);
  }
  return { cert, key };
}

function readPem<T>(flag: string, path: string, what: string, parse: (text: string) => T): [string, T] {
  let bytes: Uint8Array;
  try {
    bytes = readConfigFile(path);
  } catch (error) {
    throw new UsageError(`${flag}: ${reason(error)}`);
  }
  try {
    const text = decodeConfig(bytes).split(/[\r\n]+/).map((line) => line.trim()).join("\n");
    return [text, parse(text)];
  } catch {
    throw new UsageError(`${flag}: ${path} is not ${what} in PEM`);
  }
}
