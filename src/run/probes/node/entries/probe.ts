// What Node, Bun and Deno load before a program.
import process from "node:process";
import { announce, plan } from "../channel.ts";
import { leadNamedHosts } from "../named_hosts.ts";
import { hookRunners } from "../runners/list.ts";

// Deno needs no such help, and would ask for permission to read the variable.
if (!process.versions.deno && process.env.CHAOS_INTERCEPTED) leadNamedHosts(process.env.CHAOS_INTERCEPTED);

if (plan) {
  announce();
  hookRunners();
}
