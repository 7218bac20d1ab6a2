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

/** The same origin on another port. */
export function onPort(origin: string, port: number): string {
  return `${origin.replace(/:\d+$/, "")}:${port}`;
}
