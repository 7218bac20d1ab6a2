// What Node, Bun and Deno load before a program.
import { announce, isAllowed, plan } from "./channel.ts";
import { followCalls } from "./follow_calls.ts";
import { mapTsNodesModules } from "./frames.ts";
import { guarded } from "./guard.ts";
import { hideProxyWarning } from "./named_hosts.ts";
import { hookRunners } from "./runners/list.ts";
import { shared } from "./shared.ts";
import { trustCaForNamedHosts } from "./sockets/named_roots.ts";
import { leadNamedSockets } from "./sockets/named_sockets.ts";

// A run that is started among another's variables loads two copies.
shared("probe", () => {
  hideProxyWarning();
  if (plan) announce();
  if (plan && isAllowed("net")) followCalls();
  else leadNamedSockets();
  guarded(trustCaForNamedHosts);
  if (plan) guarded(mapTsNodesModules);
  if (plan) hookRunners();
});
