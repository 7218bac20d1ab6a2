// What Node and Bun load before a program.
import process from "node:process";
import { leadNamedHosts } from "../named_hosts.ts";

// Deno needs no such help, and would ask for permission to read the variable.
if (!process.versions.deno && process.env.CHAOS_INTERCEPTED) leadNamedHosts(process.env.CHAOS_INTERCEPTED);
