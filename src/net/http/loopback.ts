/** Whether a host name or address (IPv6 with or without brackets) can only mean this machine. */
export function isLoopback(hostname: string): boolean {
  return /^((.+\.)?localhost\.?|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(hostname);
}

/** Whether an address stands for every interface. */
export function isWildcard(hostname: string): boolean {
  return /^(0\.0\.0\.0|\[?::\]?)$/.test(hostname);
}

/** A socket's address, without the prefix that an IPv6 listener puts before an IPv4 one. */
export function plainAddress(address = ""): string {
  return address.replace(/^::ffff:/, "");
}

/** Whether a connection to it stays on this machine. */
export function isLocal(hostname: string): boolean {
  return isLoopback(hostname) || isWildcard(hostname);
}
