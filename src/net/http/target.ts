import { isTcpUrl, parseTcpUrl } from "../../base/shared/tcp_url.ts";

/** The name of the API that is built in. */
export const DEMO = "demo";

/** An upstream. */
export interface Target {
  /** As configured. */
  readonly text: string;
  readonly transport: "network" | "demo";
  readonly origin: string;
  /** The value of a `Host` header. */
  readonly host: string;
  /** With no brackets around an IPv6 address. */
  readonly hostname: string;
  readonly port: number;
  readonly secure: boolean;
  /** Empty, or a path with no slash at its end. */
  readonly basePath: string;
}

export function parseTarget(text: string): Target {
  if (isTcpUrl(text)) return parseTcpTarget(text);
  const transport = text === DEMO ? "demo" : "network";
  const { origin, host, hostname, port, protocol, pathname } = new URL(transport === "demo" ? "http://demo" : text);
  const secure = protocol === "https:";
  return {
    text,
    transport,
    origin,
    host,
    hostname: hostname.replace(/[[\]]/g, ""),
    port: Number(port || (secure ? 443 : 80)),
    secure,
    basePath: pathname.replace(/(?<!\/)\/+$/, ""),
  };
}

/** All schemes share one origin, since all get the same bytes. Its text has no credentials. */
function parseTcpTarget(text: string): Target {
  const { hostname: written, port = 0 } = parseTcpUrl(text)!;
  const { hostname } = new URL(`http://${written}`);
  const [host, origin] = [`${hostname}:${port}`, `tcp://${hostname}:${port}`];
  const bare = hostname.replace(/[[\]]/g, "");
  return { text: origin, transport: "network", origin, host, hostname: bare, port, secure: false, basePath: "" };
}

/** The same origin on another port. */
export function onPort(origin: string, port: number): string {
  return `${origin.replace(/:\d+$/, "")}:${port}`;
}
