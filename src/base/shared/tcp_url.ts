// The target of a service that does not speak HTTP. Only its host and port are read: the rest is its client's business.

/** As an exchange's link and the journal name the protocol. */
export const TCP = "TCP";

const USUAL_PORTS: Record<string, number> = {
  amqp: 5672,
  amqps: 5671,
  mariadb: 3306,
  memcached: 11211,
  mongodb: 27017,
  mqtt: 1883,
  mysql: 3306,
  nats: 4222,
  postgres: 5432,
  postgresql: 5432,
  redis: 6379,
  rediss: 6379,
  smtp: 25,
  valkey: 6379,
};

const PARTS = /^((?:jdbc:)?([a-z][a-z\d+.-]*):\/\/)([^\s/?#]*@)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?([/?#;]\S*)?$/i;

export interface TcpUrl {
  /** In lower case, and without a driver's name, as in `postgresql+psycopg`. */
  scheme: string;
  /** With brackets around an IPv6 address. */
  hostname: string;
  /** The scheme's usual one if none is written, if it has one. */
  port: number | undefined;
  /** What stands before the host, and what after the port. */
  around: [before: string, after: string];
}

/** Whether it has a scheme other than HTTP's. */
export function isTcpUrl(text: unknown): text is string {
  return typeof text === "string" && /^(?!https?:)(jdbc:)?[a-z][a-z\d+.-]*:\/\//i.test(text);
}

export function parseTcpUrl(text: string): TcpUrl | undefined {
  const [, start, written, credentials = "", hostname, port, after = ""] = PARTS.exec(text) ?? [];
  if (start === undefined || !URL.canParse(`http://${hostname}`)) return undefined;
  const scheme = written.toLowerCase().replace(/\+(?!srv$).*/, "");
  const usual = Object.hasOwn(USUAL_PORTS, scheme) ? USUAL_PORTS[scheme] : undefined;
  return { scheme, hostname, port: port ? Number(port) : usual, around: [start + credentials, after] };
}

/** What a client is to use in place of a service's target, given the HTTP URL of that service's port. */
export function serviceUrl(target: string | undefined, own: string): string {
  return isTcpUrl(target) ? parseTcpUrl(target)!.around.join(own.replace(/^\w+:\/\//, "")) : own;
}
