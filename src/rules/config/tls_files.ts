// Reads the PEM files that `upstream` names.
import { createPrivateKey, createPublicKey, type KeyObject, X509Certificate } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { reason } from "../../base/reason.ts";
import type { TlsFiles } from "../../net/tls/client_context.ts";
import type { Problem } from "../schema/issue.ts";
import type { Config, UpstreamOptions } from "./schema.ts";
import { listUpstreams } from "./service_list.ts";
import type { FILE_OPTIONS } from "./upstream_schema.ts";

/** Several times a system's whole list of roots. */
const MAX_BYTES = 4 * 1024 * 1024;

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const PRIVATE_KEY = /-----BEGIN ([A-Z]+ )?PRIVATE KEY-----[^]+?-----END \1PRIVATE KEY-----/;

type Option = typeof FILE_OPTIONS[number];

/** Its message never quotes the file. */
export class UnfitFile extends Error {
  readonly option: Option;

  constructor(option: Option, message: string) {
    super(message);
    this.option = option;
  }
}

/** Throws `UnfitFile`. The key may be in the certificate's own file. */
export function readTlsFiles(options: Pick<UpstreamOptions, Option>): TlsFiles | undefined {
  if (options.cert === undefined && options.ca === undefined) return undefined;
  const ca = options.ca === undefined ? undefined : certificatesIn("ca", options.ca);
  const identity = options.cert === undefined ? {} : identityIn(options.cert, options.key);
  return { hash: sha256(JSON.stringify([ca, identity])), ca, ...identity };
}

export function unfitFiles(config: Config): Problem[] {
  return listUpstreams(config).flatMap(({ path, upstream }) => {
    try {
      readTlsFiles(upstream);
      return [];
    } catch (error) {
      if (!(error instanceof UnfitFile)) throw error;
      return [{ path: [...path, error.option], message: error.message }];
    }
  });
}

function identityIn(certPath: string, keyPath: string | undefined): { cert: string; key: string } {
  const chain = certificatesIn("cert", certPath);
  const [option, path] = keyPath === undefined ? ["cert", certPath] as const : ["key", keyPath] as const;
  const key = PRIVATE_KEY.exec(textOf(option, path))?.[0];
  if (!key) {
    throw new UnfitFile(option, `${path} holds no private key in PEM${keyPath ? "" : "; name its file in key"}`);
  }
  if (key.includes("ENCRYPTED")) {
    throw new UnfitFile(option, `the key in ${path} has a passphrase; write it without one: openssl pkey -in ${path}`);
  }
  const parsed = parse(option, path, () => createPrivateKey(key));
  if (publicPart(createPublicKey(parsed)) !== publicPart(new X509Certificate(chain[0]).publicKey)) {
    throw new UnfitFile(option, `the key in ${path} is not that of the first certificate in ${certPath}`);
  }
  return { cert: chain.join("\n"), key };
}

function publicPart(key: KeyObject): string {
  return key.export({ type: "spki", format: "der" }).toString("hex");
}

function certificatesIn(option: Option, path: string): string[] {
  const all = textOf(option, path).match(CERTIFICATE);
  if (!all) throw new UnfitFile(option, `${path} holds no certificate in PEM, which starts with BEGIN CERTIFICATE`);
  for (const pem of all) parse(option, path, () => new X509Certificate(pem));
  return all;
}

function parse<Parsed>(option: Option, path: string, read: () => Parsed): Parsed {
  try {
    return read();
  } catch {
    throw new UnfitFile(option, `${path} holds PEM that is damaged, or of a kind that this runtime cannot read`);
  }
}

function textOf(option: Option, path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it is not a file of 4 MiB at most");
    return readFileSync(path, "utf8");
  } catch (error) {
    const isMissing = (error as { code?: string }).code === "ENOENT";
    const why = isMissing
      ? `there is no file ${resolve(path)}; check the path`
      : `cannot read ${path}: ${reason(error)}`;
    throw new UnfitFile(option, why);
  }
}
