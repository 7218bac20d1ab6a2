import { createPrivateKey, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { decodeConfig } from "../rules/config/decode.ts";
import { readConfigFile } from "../rules/config/read.ts";
import { reason } from "../base/reason.ts";
import type { Identity } from "../net/tls/authority.ts";
import { pemBlocks } from "../net/tls/pem.ts";
import type { Flags } from "./flags.ts";
import { UsageError } from "./usage_error.ts";

/** The certificate and key that the flags name. Each is checked here, since a client would only see a broken handshake. */
export function ownIdentity({ tlsCert, tlsKey }: Flags): Identity | undefined {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) {
    throw new UsageError("--tls-cert and --tls-key go together; give both, even if they are one file");
  }
  const cert = readPem("--tls-cert", tlsCert, "CERTIFICATE", "a certificate");
  const key = readPem("--tls-key", tlsKey, "PRIVATE KEY", "an unencrypted private key");
  try {
    if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) throw new Error("the key is another's");
    createSecureContext({ cert, key });
  } catch (error) {
    throw new UsageError(`--tls-cert: cannot use ${tlsCert} with the key in ${tlsKey}: ${reason(error)}`);
  }
  return { cert, key };
}

function readPem(flag: string, path: string, label: string, what: string): string {
  let bytes: Uint8Array;
  try {
    bytes = readConfigFile(path);
  } catch (error) {
    throw new UsageError(`${flag}: ${reason(error)}`);
  }
  try {
    const pem = pemBlocks(decodeConfig(bytes), label);
    if (pem !== "") return pem;
  } catch {
    // It is binary, and so no PEM either.
  }
  throw new UsageError(`${flag}: ${path} is not ${what} in PEM`);
}
