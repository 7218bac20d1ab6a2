import fs from "node:fs";
import process from "node:process";
import type { ConnectionOptions } from "node:tls";
import { isAllowed } from "../channel.ts";
import { guarded, wrap } from "../guard.ts";
import { hasNamedHosts, isNamedHost } from "../named_hosts.ts";
import { loadTls } from "./tls.ts";

const { readFileSync } = fs;

/** A client with roots of its own, as npm with a `cafile`, reads no variable that names the proxy's CA. */
export function trustCaForNamedHosts(): void {
  const file = hasNamedHosts && isAllowed("read") && process.env.CHAOS_CA_FILE;
  if (!file) return;
  const withCa = (argument: unknown): unknown => {
    const options: ConnectionOptions & { chaosDirect?: boolean } = Object(argument);
    if (!options.ca || options.chaosDirect || !isNamedHost(options.servername || options.host || "localhost")) return;
    return { ...options, ca: [options.ca, readFileSync(file)].flat() };
  };
  wrap(loadTls(), "connect", (connect) =>
    function (this: unknown, ...args: unknown[]) {
      return Reflect.apply(connect, this, args.map((argument) => guarded(() => withCa(argument)) ?? argument));
    });
}
