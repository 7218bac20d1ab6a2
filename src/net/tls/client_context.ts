// Whom the proxy trusts as a TLS client, and who it says that it is.
import { existsSync, readFileSync } from "node:fs";
import process from "node:process";
import tls, { type SecureContext } from "node:tls";

/** What the PEM files of `upstream` hold. */
export interface TlsFiles {
  /** The same for the same contents. */
  readonly hash: string;
  readonly cert?: string;
  readonly key?: string;
  /** Trusted beside the runtime's own roots. */
  readonly ca?: readonly string[];
}

const NO_FILES: TlsFiles = { hash: "" };

/** To read a list of roots takes Node longer than a handshake. */
const contexts = new WeakMap<TlsFiles, SecureContext>();

export function contextOf(files: TlsFiles = NO_FILES): SecureContext {
  let context = contexts.get(files);
  if (!context) {
    const { cert, key, ca } = files;
    // Deno trusts a self-signed certificate from NODE_EXTRA_CA_CERTS only when it is named outright.
    const listsRoots = ca || "Deno" in globalThis && process.env.NODE_EXTRA_CA_CERTS;
    const roots = listsRoots ? [...defaultRoots(), ...ca ?? []] : undefined;
    contexts.set(files, context = tls.createSecureContext({ cert, key, ca: roots }));
  }
  return context;
}

/** Before 22.15, Node lists only those that are built in. */
function defaultRoots(): readonly string[] {
  if (tls.getCACertificates) return tls.getCACertificates("default");
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  return [...tls.rootCertificates, ...extra && existsSync(extra) ? [readFileSync(extra, "utf8")] : []];
}
