import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { reason } from "../http/failures.ts";
import { ALPN } from "./http_versions.ts";
import type { Port } from "./inbound.ts";

const HANDSHAKE_RECORD = 0x16;

/** No HTTP request starts with this byte. */
export function startsTls(first: Uint8Array): boolean {
  return first[0] === HANDSHAKE_RECORD;
}

/**
 * Ends TLS on a socket from which `first` has been read. Gives nothing if the handshake fails, and says why.
 * `hostname` is the one that its tunnel is for.
 */
export async function endTls(
  socket: Socket,
  first: Uint8Array,
  hostname: string | undefined,
  { contextFor, notice }: Port,
): Promise<Socket | undefined> {
  socket.pause().unshift(first);
  const address = socket.localAddress ?? "";
  const fail = (error: unknown): undefined => {
    notice(`cannot serve TLS: ${reason(error)}`);
    socket.destroy();
  };
  const secureContext = await contextFor(hostname, address).catch(fail);
  if (socket.destroyed) return undefined;
  const secure = new TLSSocket(socket, {
    isServer: true,
    secureContext,
    ALPNProtocols: [...ALPN],
    SNICallback: (name, give) =>
      void contextFor(hostname = name || hostname, address).then((context) => give(null, context), fail),
  });
  return await new Promise((resolve) => {
    let failure: Error | undefined;
    const leave = (): void => void secure.destroy();
    const failed = (): void => {
      notice(whyFailed(hostname ?? "the proxy's own port", failure));
      socket.destroy();
      resolve(undefined);
    };
    secure.on("error", (error) => (failure ??= error, leave())).on("end", leave).on("close", failed);
    secure.resume().once("secure", () => {
      // Only a tls.Server would clear this, and until then node:http2 takes the handshake to be under way.
      Object.assign(secure, { secureConnecting: false });
      resolve(secure.pause().off("end", leave).off("close", failed));
    });
  });
}

/** Many clients just hang up on a certificate that they do not trust, and Bun cannot read the alert of those that send one. */
function whyFailed(host: string, failure: (Error & { code?: string }) | undefined): string {
  const remedy = "it has to trust the proxy's CA, which is at /_chaos/ca.pem and in the variable CHAOS_CA_FILE; " +
    "docs/clients.md has the step for each client";
  const code = failure?.code ?? "";
  if (/UNKNOWN_CA|CERTIFICATE/.test(code)) return `a client rejected the certificate for ${host}: ${remedy}`;
  if (!failure || /ECONNRESET|EPIPE|BAD_PACKET_LENGTH|BAD_RECORD_MAC|DECRYPT/.test(code)) {
    return `a client broke off its TLS handshake for ${host}, and so probably rejected the certificate: ${remedy}`;
  }
  return `a client's TLS handshake for ${host} failed: ${code || reason(failure)}`;
}
