import { createPrivateKey, randomUUID, X509Certificate } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { reason } from "../../base/reason.ts";
import type { Identity } from "./authority.ts";
import { pemBlocks } from "./pem.ts";

/** The key and the certificate are in one file, so that no crash or race can part them. */
const FILE = "chaos-edge-ca-key.pem";

/** A key or a certificate cannot be used. The message has the remedy. */
export class CertificateError extends Error {}

/** In the user's data folder. */
export function defaultCaFolder(): string {
  const { XDG_DATA_HOME, LOCALAPPDATA } = process.env;
  const usual = process.platform === "darwin" ? ["Library", "Application Support"] : [".local", "share"];
  return join(XDG_DATA_HOME || LOCALAPPDATA || join(homedir(), ...usual), "chaos-edge");
}

/** The CA that a folder keeps. If it has none, one is made; of proxies that do so at once, the first wins. */
export async function keptAuthority(folder: string, create: () => Promise<Identity>): Promise<Identity> {
  const path = join(folder, FILE);
  try {
    if (!existsSync(path)) keep(await create(), folder, path);
  } catch (error) {
    if (!existsSync(path)) {
      throw new CertificateError(`cannot keep a CA in ${folder}: ${reason(error)}; choose a folder with --ca-dir`);
    }
  }
  try {
    return read(readFileSync(path, "utf8"));
  } catch (error) {
    throw new CertificateError(`${path} is no usable CA: ${reason(error)}; move it away to have a new one made`);
  }
}

function keep({ key, cert }: Identity, folder: string, path: string): void {
  const draft = `${path}.${randomUUID()}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, key + cert, { mode: 0o600, flush: true });
    linkSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

function read(text: string): Identity {
  const [key, cert] = ["PRIVATE KEY", "CERTIFICATE"].map((label) => {
    const block = pemBlocks(text, label);
    if (block === "") throw new Error(`it holds no ${label.toLowerCase()}`);
    return block;
  });
  const certificate = new X509Certificate(cert);
  const privateKey = createPrivateKey(key);
  if (!certificate.ca || privateKey.asymmetricKeyType !== "ec") throw new Error("it is not one that chaos-edge made");
  if (!certificate.checkPrivateKey(privateKey)) throw new Error("its key is not its certificate's");
  if (Date.parse(certificate.validTo) < Date.now()) throw new Error(`it expired on ${certificate.validTo}`);
  return { key, cert };
}
