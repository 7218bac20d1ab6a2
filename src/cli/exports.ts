import { join } from "node:path";
import process from "node:process";
import { printable } from "../base/log.ts";
import { interceptedHosts } from "../rules/config/service_list.ts";
import { reason } from "../base/reason.ts";
import type { Instance } from "../instance.ts";
import type { Server } from "../server.ts";
import { CertificateError } from "../net/tls/ca_folder.ts";
import { usersShell } from "../run/shell.ts";

/** A folder of their own, since `--ca-dir` may name a folder that has a ca.pem of the user's. */
const CLIENT_FILES = "chaos-edge-clients";

const OWN_PROXY =
  "warning: the lines below replace your own proxy; to keep going through it, name it in upstream.proxy";

/** The shell lines that set an app up to be intercepted; none if nothing is. */
export async function exportLines(instance: Instance, server: Server, caDir: string): Promise<string[]> {
  if (interceptedHosts(instance.lanes.default.config).length === 0) return [];
  const { hasOwnProxy, servedVariables } = await import("../run/environment.ts");
  try {
    const variables = await servedVariables(instance, server, join(caDir, CLIENT_FILES));
    const lines = Object.entries(variables).map(([name, value]) => `  ${usersShell().export(name, value)}`);
    const losesProxy = hasOwnProxy(process.env) && !instance.lanes.default.upstream?.proxy;
    return [...losesProxy ? [OWN_PROXY] : [], "To intercept an app's calls, start it in a shell with these:", ...lines];
  } catch (error) {
    if (error instanceof CertificateError) throw error;
    const remedy = `give clients ${server.url} as their proxy, and /_chaos/ca.pem to trust`;
    return [`warning: the files for clients cannot be written (${reason(error)}), so ${remedy}`];
  }
}

/** The lines name the hosts, so they are printed again when a reload changes those. */
export function reprintExports(instance: Instance, server: Server, caDir: string): void {
  const hostsNow = (): string => interceptedHosts(instance.lanes.default.config).join();
  let printed = hostsNow();
  instance.lanes.onSwap.push(() => {
    const before = printed;
    printed = hostsNow();
    if (printed === before || printed === "") return;
    exportLines(instance, server, caDir)
      .then((lines) => console.log(printable(lines.join("\n"))), (error) => instance.log.warn(reason(error)));
  });
}
