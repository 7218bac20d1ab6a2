import { reason } from "../../base/reason.ts";
import type { Target } from "../../net/http/target.ts";
import type { Upstream } from "../../rules/rule_set/upstream.ts";

/** The alerts by which a server objects to its client's certificate, in OpenSSL's, BoringSSL's and rustls's words. */
const OUR_CERTIFICATE = /alert.*(certificate|unknown.?ca|access.?denied|decrypt.?error)|certificate.?required/i;

const NOTHING_IN_COMMON =
  /handshake.?failure|insufficient.?security|protocol.?version|unsupported.?protocol|PeerIncompatible/i;

const OTHER_NAME = /ALTNAME|not valid for/i;

/** In TLS 1.3 such an alert comes after the handshake, and Bun may then report a plain close. */
const HIDES_ALERTS = "Bun" in globalThis;

const WHERE = "for an intercepted host, in the service's own upstream";

/** What to do about an upstream's failure, in brackets, if TLS was the cause. */
export function tlsAdvice(error: unknown, { secure }: Target, upstream: Upstream | undefined): string {
  if (!secure) return "";
  const cause = `${(error as { code?: unknown })?.code} ${reason(error)}`;
  const identity = upstream?.files?.cert
    ? "does not accept the client certificate in upstream.cert"
    : `wants a client certificate: set upstream.cert and upstream.key; ${WHERE}`;
  if (OUR_CERTIFICATE.test(cause)) return ` (it ${identity})`;
  if (HIDES_ALERTS && cause.endsWith("it closed the connection")) return ` (if it always does, perhaps it ${identity})`;
  if (NOTHING_IN_COMMON.test(cause)) {
    return ` (either it offers only ciphers or TLS versions that this runtime lacks, and Node has the most ciphers, or it ${identity})`;
  }
  if (OTHER_NAME.test(cause)) {
    return ` (call it by a name that is in its certificate, or set upstream.insecure; ${WHERE})`;
  }
  if (!/certificate/i.test(cause)) return "";
  return ` (trust it with upstream.ca or NODE_EXTRA_CA_CERTS, or set upstream.insecure; ${WHERE})`;
}
