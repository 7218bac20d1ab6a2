import type { Scenario } from "../lab.ts";
import { h2load, H2LOAD_FLAGS } from "../load/h2load.ts";
import { H2C } from "../servers/commands.ts";
import { caddyProxy, type Contender } from "../servers/contenders.ts";
import { type Proxy, startProxy } from "../servers/proxy.ts";
import { grpcUpstream } from "../servers/upstreams.ts";
import { newTable } from "../table.ts";

const ROUNDS = 7;
const CALLS = 10_000;
const WARM_UP_CALLS = 60_000;

const caddyH2c: Contender = {
  name: "caddy",
  command: (launch) => caddyProxy(launch, { protocol: "http", versions: ["h2c", "2"] }, H2C),
};

export const grpc: Scenario = {
  name: "grpc",
  title: "Unary gRPC on one core",
  contenders: ["direct", "caddy", "deno", "bun"],
  quickContenders: ["caddy", "deno", "bun"],
  rivals: "none",
  async run(lab) {
    const table = newTable({
      id: "grpc",
      title: "No rules, one pinned core",
      columns: { rps: "calls/s", cpu: "CPU µs a call" },
      compare: "rps",
      chart: "rps",
    });
    const upstream = await grpcUpstream();
    const fleet: Proxy[] = [];
    await lab.each(table, async (contender) => {
      const proxy = await startProxy(contender.name === "caddy" ? caddyH2c : contender, upstream, { pin: "proxy" });
      if (!lab.quick) await h2load(proxy.server, WARM_UP_CALLS);
      fleet.push(proxy);
    });
    await lab.interleave(table, fleet, ROUNDS, ({ server }) => h2load(server, lab.size(CALLS, 500)));
    const method = "HTTP/2 by prior knowledge on both sides, with one message each way and trailers. Each proxy is " +
      `pinned to one core and warmed up; the upstream and \`h2load ${
        H2LOAD_FLAGS.join(" ")
      }\` share the other cores. ` +
      `Medians of ${ROUNDS} interleaved rounds of ${CALLS.toLocaleString("en")} calls.`;
    return { method, tables: [table] };
  },
};
