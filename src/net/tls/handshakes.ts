import { growingCache } from "../../base/cache.ts";
import type { Notices } from "../../base/notices.ts";
import { reason } from "../../base/reason.ts";
import type { HandshakeWatcher } from "../listeners/inbound.ts";

const TRUST_THE_CA = "it has to trust the proxy's CA, which is at /_chaos/ca.pem and in the variable CHAOS_CA_FILE; " +
  "docs/clients.md has the step for each client";

/** What clients do with a certificate that they do not trust: hang up, or send an alert that Bun cannot read. */
const HANG_UP = /ECONNRESET|EPIPE|BAD_PACKET_LENGTH|BAD_RECORD_MAC|DECRYPT/;

/** Tells of the TLS clients that got no further than their handshake, and why. */
export class Handshakes implements HandshakeWatcher {
  readonly #notices: Notices;
  readonly #showsOwn: (hostname: string | undefined) => boolean;
  /** Where some client trusts the certificate, one that hangs up has more likely just cancelled its call. */
  readonly #trusted = growingCache<string, 1>(1000);

  /** `showsOwn` is whether a host gets the operator's certificate, and not one from the CA. */
  constructor(notices: Notices, showsOwn: (hostname: string | undefined) => boolean) {
    this.#notices = notices;
    this.#showsOwn = showsOwn;
  }

  trusted(hostname: string | undefined): void {
    this.#trusted.set(hostname ?? "", 1);
    this.#notices.withdraw(this.#hangUpNotice(hostname));
  }

  failed(hostname: string | undefined, error?: Error & { code?: string }): void {
    const code = error?.code ?? "";
    if (/UNKNOWN_CA|CERTIFICATE/.test(code)) {
      this.#notices.add(`a client rejected the certificate for ${nameOf(hostname)}: ${this.#remedy(hostname)}`);
    } else if (error && !HANG_UP.test(code)) {
      this.#notices.add(`a client's TLS handshake for ${nameOf(hostname)} failed: ${code || reason(error)}`);
    } else if (!this.#trusted.has(hostname ?? "")) this.#notices.add(this.#hangUpNotice(hostname));
  }

  #hangUpNotice(hostname: string | undefined): string {
    const what = `a client hung up on its TLS handshake for ${nameOf(hostname)}`;
    return `${what}, and so probably rejected the certificate: ${this.#remedy(hostname)}`;
  }

  #remedy(hostname: string | undefined): string {
    return this.#showsOwn(hostname) ? "it has to trust the one given by --tls-cert, for that name" : TRUST_THE_CA;
  }
}

function nameOf(hostname: string | undefined): string {
  return hostname ?? "the proxy's own port";
}
