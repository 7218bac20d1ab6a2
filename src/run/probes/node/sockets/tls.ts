// A redirected client is shown the proxy's certificate. It must accept that exactly when it would have accepted its server's.
import fs from "node:fs";
import type { Socket } from "node:net";
import type { ConnectionOptions, DetailedPeerCertificate, SecureContext } from "node:tls";
import { plan } from "../channel.ts";

export type TlsOptions = ConnectionOptions & { chaosDirect?: boolean };

const { readFileSync } = fs;

const trusting = new WeakSet<SecureContext>();

const hasOwnRoots = ({ ca, secureContext }: TlsOptions) => Boolean(ca || secureContext);

/** Only Node's can still be added to. */
const contextOf = (socket: Socket): SecureContext | undefined => Reflect.get(socket, "_handle")?._secureContext;

export const loadTls = (): typeof import("node:tls") => require("node:tls");

/**
 * Shakes hands with the real server as the client would, and has the client's own check of the name, or its pin, look at
 * that server's certificate. Says why the client has to go there itself, if it does.
 */
export async function checkServer(client: Socket, options: TlsOptions): Promise<string | undefined> {
  if (options.cert || options.pfx || options.pskCallback) return "its client proves who it is in the TLS handshake";
  if (options.rejectUnauthorized === false) return;
  if (!contextOf(client)) return "on this runtime its client cannot be made to trust the proxy";
  const certificate = await new Promise<DetailedPeerCertificate | undefined>((resolve) => {
    const finish = (certificate?: DetailedPeerCertificate) => {
      client.off("close", giveUp);
      socket.end().unref().resume();
      resolve(certificate);
    };
    const giveUp = () => void socket.destroy();
    const plain = { session: undefined, signal: undefined, timeout: undefined, checkServerIdentity: () => undefined };
    const socket = loadTls().connect({ ...options, ...plain, chaosDirect: true } as TlsOptions);
    socket.on("secureConnect", () => finish(socket.getPeerCertificate(true)));
    socket.on("error", () => {}).on("close", () => finish());
    client.once("close", giveUp);
  });
  if (!certificate) return "its client's TLS handshake with the server fails";
  const check = options.checkServerIdentity!;
  options.checkServerIdentity = (host) => check(host, certificate);
}

/** For a named host, the variables give the proxy's CA to every client but one with roots of its own. */
export function trustProxy(socket: Socket, options: TlsOptions, isNamed: boolean): void {
  const context = contextOf(socket);
  if (!context || isNamed && !hasOwnRoots(options)) return;
  if (options.rejectUnauthorized === false || trusting.has(context)) return;
  trusting.add(context);
  context.context.addCACert(readFileSync(plan!.caFile));
}
