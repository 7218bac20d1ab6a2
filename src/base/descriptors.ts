import { readFileSync } from "node:fs";

/** Kept for the runtime itself, modules that load late, the config file and the store. */
const RESERVED = 96;

/** A client is let in only while this many are left for upstreams, so that those who are in can be served. */
const FOR_UPSTREAMS = 32;

let limit: number | undefined;
let open = 0;

/**
 * Whether the process may hold one more socket. It must never run out of file descriptors: Deno's listeners then stop
 * accepting for good, an import that failed is never tried again, and the runtime itself can crash.
 */
export function hasDescriptorFor(peer: "client" | "upstream"): boolean {
  return open + RESERVED + (peer === "client" ? FOR_UPSTREAMS : 0) < (limit ??= readLimit());
}

/** Counts a socket until it closes. */
export function countDescriptor(socket: { once(event: "close", listener: () => void): unknown }): void {
  open++;
  socket.once("close", release);
}

export function outOfDescriptors(): string {
  return `the proxy is at its limit of ${limit} open files; close connections, or raise the limit with ulimit -n`;
}

function release(): void {
  open--;
}

/** Only Linux reports the limit. */
function readLimit(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"))![1]);
  } catch {
    return Infinity;
  }
}
