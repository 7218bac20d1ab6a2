// What Node, Bun and Deno load before a program.
import process from "node:process";
import { announce, isAllowed, plan } from "../channel.ts";
import { followCalls } from "../follow_calls.ts";
import { hideProxyWarning, leadNamedHosts } from "../named_hosts.ts";
import { hookRunners } from "../runners/list.ts";
import { shared } from "../shared.ts";

// A run that is started among another's variables loads two copies.
shared("probe", () => {
  hideProxyWarning();
  if (plan) {
    announce();
    if (isAllowed("net")) followCalls();
    hookRunners();
  } else if (!process.versions.deno) leadNamedHosts();
});
