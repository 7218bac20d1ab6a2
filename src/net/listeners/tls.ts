import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { reason } from "../../base/reason.ts";
import type { Port } from "./inbound.ts";
import { mendTlsOnDeno } from "../../base/runtime/deno_tls.ts";
import { markHandshakeDone } from "../../base/runtime/tls_handshake.ts";

const HANDSHAKE_RECORD = 0x16;

/** Some clients check the certificate only after the handshake. One that connects ahead of need stays for longer. */
const HANG_UP_MS = 1000;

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
  protocols: readonly string[],
  { contextFor, handshakes, notice }: Port,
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
    ALPNProtocols: protocols.length > 0 ? [...protocols] : undefined,
    SNICallback: (name, give) =>
      void contextFor(hostname = name || hostname, address).then((context) => give(null, context), fail),
  });
  mendTlsOnDeno(secure);
  return await new Promise((resolve) => {
    let failure: Error | undefined;
    const leave = (): void => void secure.destroy();
    const failed = (): void => {
      handshakes.failed(hostname, failure);
      socket.destroy();
      resolve(undefined);
    };
    secure.on("error", (error) => (failure ??= error, leave())).on("end", leave).on("close", failed);
    secure.resume().once("secure", () => {
      markHandshakeDone(secure);
      const at = performance.now();
      const left = (): void => void (performance.now() - at < HANG_UP_MS && handshakes.failed(hostname));
      secure.pause().off("end", leave).off("close", failed).once("close", left).once("data", () => {
        secure.off("close", left);
        handshakes.trusted(hostname);
      });
      resolve(secure);
    });
  });
}
