// A client that finds proxy variables takes another path through its own code, with other errors and other retries.
import process from "node:process";
import type { Environment } from "../language.ts";
import { plan } from "./channel.ts";
import { guarded } from "./guard.ts";
import { hasNamedHosts } from "./named_hosts.ts";
import { callSitesOf, fileAt, isLibrary } from "./sites/stack.ts";

const NAMES = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "grpc_proxy"];

/** Says which were taken out of an environment, so that any copy of it can have them back, in any thread. */
const HIDDEN = "CHAOS_PROBE_HIDDEN";

/** Hides ours from all but its children. Where the user has named a host, the project's code can hand them to a browser. */
export function hideProxyVariables(): void {
  const ours = NAMES.filter((name) => process.env[name] === plan!.proxyUrl);
  for (const name of ours) delete process.env[name];
  if (ours.length > 0) process.env[HIDDEN] = ours.join();
  const names = process.env[HIDDEN]?.split(",");
  if (!names || !hasNamedHosts) return;
  // jest's copy of `process.env` has the same prototype.
  const fallbacks = Object.fromEntries(names.map((name) => [name, shownToProject(name)]));
  Object.setPrototypeOf(process.env, Object.create(Object.getPrototypeOf(process.env), fallbacks));
}

function shownToProject(name: string): PropertyDescriptor {
  return {
    get() {
      const reader = guarded(() => fileAt(callSitesOf().find((site) => site.getFileName() !== __filename)!));
      return reader && !isLibrary(reader) ? plan!.proxyUrl : undefined;
    },
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
  };
}

export function withProxyVariables({ [HIDDEN]: names, ...env }: Environment): Environment {
  return { ...Object.fromEntries(names?.split(",").map((name) => [name, plan!.proxyUrl]) ?? []), ...env };
}
