import { randomBytes } from "node:crypto";
import type { Access } from "../net/http/access.ts";
import { isLoopback } from "../net/http/loopback.ts";
import { DEFAULT_HOST } from "../server.ts";
import { hostOf } from "./address.ts";
import type { Flags } from "./flags.ts";

/** Who may control the proxy, and what the operator must be told about that. */
export function decideAccess(flags: Flags): { access: Access; notice?: string } {
  const { token, noAuth, onDeploy } = flags;
  const loopback = isLoopback(hostOf(flags) ?? DEFAULT_HOST);
  if (token) return { access: { token, loopback } };
  if (onDeploy) {
    return {
      access: { loopback, needsToken: true },
      notice: "warning: control routes are off until CHAOS_TOKEN is set",
    };
  }
  if (loopback) return { access: { loopback } };
  if (noAuth) {
    return {
      access: { loopback },
      notice: "warning: with --no-auth, anyone who can reach this port can change the rules",
    };
  }
  const made = randomBytes(24).toString("hex");
  return {
    access: { token: made, loopback },
    notice: `token: ${made} (made for this run; set CHAOS_TOKEN to choose one)`,
  };
}
