import { createHash, createPublicKey } from "node:crypto";
import { createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import type { Identity } from "./authority.ts";
import { keptAuthority } from "./ca_folder.ts";

const MAX_LEAVES = 1000;

/** A server that runs for a year must not outlive its leaves. */
const LEAF_MS = 24 * 60 * 60 * 1000;

/** A client that connects by address names no host. */
const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

export interface CertificateOptions {
  /** Keeps the CA. Without it, the CA's key is only ever in memory. */
  folder?: string;
  /** Shown under the proxy's own name, in place of one from the CA. */
  own?: Identity;
}

interface Authority {
  cert: string;
  sign(names: readonly string[]): Promise<Identity>;
}

/** What a proxy shows to TLS clients. Nothing is loaded, read or made until it is needed. */
export class Certificates {
  readonly #folder?: string;
  readonly #own?: SecureContext;
  readonly #leaves = new LRUCache<string, SecureContext>({
    maxSize: MAX_LEAVES,
    sizeCalculation: () => 1,
    ttl: LEAF_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (name) =>
      createSecureContext(await (await this.#open()).sign(LOOPBACK.includes(name) ? LOOPBACK : [name])),
  });
  #authority?: Promise<Authority>;
  #keyHash?: Promise<string>;

  constructor({ folder, own }: CertificateOptions = {}) {
    this.#folder = folder;
    this.#own = own && createSecureContext(own);
  }

  get hasOwn(): boolean {
    return this.#own !== undefined;
  }

  /** The CA's certificate, in PEM. Like `forHost` and `forProxy`, it may reject with a `CertificateError`. */
  async ca(): Promise<string> {
    return (await this.#open()).cert;
  }

  /** Of the public key that all its hosts' certificates share, as Chromium names one that it is to trust. */
  keyHash(): Promise<string> {
    return this.#keyHash ??= this.#open().then(({ sign }) => sign(LOOPBACK)).then(({ key }) =>
      createHash("sha256").update(createPublicKey(key).export({ type: "spki", format: "der" })).digest("base64")
    );
  }

  forHost(hostname: string): Promise<SecureContext> {
    return this.#leaves.forceFetch(hostname.replace(/\.$/, ""));
  }

  async forProxy(hostname = LOOPBACK[0]): Promise<SecureContext> {
    return this.#own ?? await this.forHost(hostname);
  }

  #open(): Promise<Authority> {
    return this.#authority ??= this.#load().catch((error) => {
      // The folder may be mended while the proxy runs.
      this.#authority = undefined;
      throw error;
    });
  }

  async #load(): Promise<Authority> {
    const { createAuthority, signerOf } = await import("./authority.ts");
    const ca = await (this.#folder === undefined ? createAuthority() : keptAuthority(this.#folder, createAuthority));
    return { cert: ca.cert, sign: await signerOf(ca) };
  }
}
