import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import process from "node:process";
import tls from "node:tls";
import type { Environment } from "../probes/language.ts";
import { writeWhole } from "../write_whole.ts";
import { ownJavaRoots } from "./java.ts";
import { toKeyStore } from "./key_store.ts";
import { curlrcPaths, curlrcWith } from "./schannel.ts";

/** Where Linux distributions and macOS keep their roots. Node 20 has no call that reads them. */
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

/** The variables that name extra roots, and those that name a bundle of all. */
export const EXTRA = ["NODE_EXTRA_CA_CERTS", "DENO_CERT"];
export const BUNDLE = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "AWS_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "HTTPLIB2_CA_CERTS",
  "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
];

/** The paths of the files by which clients come to trust a CA. None holds a secret. */
export interface TrustFiles {
  ca: string;
  /** The CA and the user's own roots, for clients that add them to those built in. */
  extra: string;
  /** The CA and every other root, for clients that take one file in place of their own. */
  bundle: string;
  /** The same, for Java. */
  keyStore: string;
  /** On Windows, the folder with the settings by which curl takes the bundle. */
  curlHome?: string;
}

/** They also hold the roots that `env` has clients trust. */
export function writeTrustFiles(
  folder: string,
  ca: string,
  env: Environment,
  platform: string = process.platform,
): TrustFiles {
  const given = (names: string[]): string[] => [...new Set(names.flatMap((name) => env[name] || []))].map(readIfThere);
  const write = (name: string, content: string | Uint8Array): string => writeWhole(folder, name, content);
  const extra = [ca, ...given(EXTRA)];
  const system = [...tls.getCACertificates?.("system") ?? [], ...SYSTEM_BUNDLES.map(readIfThere)];
  const all = certificatesIn([...extra, ...given(BUNDLE), ...system, ...tls.rootCertificates]);
  const files = {
    ca: write("ca.pem", ca),
    extra: write("extra.pem", toPem(certificatesIn(extra))),
    bundle: write("bundle.pem", toPem(all)),
    keyStore: write("bundle.p12", toKeyStore([...new Set([...all, ...certificatesIn([ownJavaRoots(env)])])])),
  };
  if (platform !== "win32") return files;
  // The shell may still have the variables of an earlier start.
  const own = curlrcPaths(env).find((path) => existsSync(path) && dirname(path) !== resolve(folder));
  const curlrc = curlrcWith(files.bundle, own ? readFileSync(own, "utf8") : "");
  return { ...files, curlHome: dirname(write(".curlrc", curlrc)) };
}

function readIfThere(path: string): string {
  return existsSync(path) && statSync(path).isFile() ? readFileSync(path, "latin1") : "";
}

/** Each certificate once, in Base64. */
function certificatesIn(texts: readonly string[]): string[] {
  const blocks = texts.join("\n").matchAll(/-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g);
  return [...new Set([...blocks].map(([, base64]) => base64.replace(/\s/g, "")))];
}

function toPem(certificates: readonly string[]): string {
  return certificates
    .map((base64) => `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`)
    .join("");
}
