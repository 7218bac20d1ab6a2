import { setTimeout as sleep } from "node:timers/promises";
import type { Scenario } from "../lab.ts";
import { missingTools, socketLimit } from "../machine.ts";
import { Child, outputOf } from "../servers/child.ts";
import { nginxCommand } from "../servers/commands.ts";
import type { Contender } from "../servers/contenders.ts";
import { HELLO } from "../servers/payloads.ts";
import { type Proxy, startProxy } from "../servers/proxy.ts";
import { freePort, type Server } from "../servers/server.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { addRound, type Figures, newTable } from "../table.ts";

const ROUNDS = 5;
const COMMANDS = 100_000;
const FLAGS = ["-c", "50", "-t", "get"];

const PING = new TextEncoder().encode("PING\r\n");

export const tcp: Scenario = {
  name: "tcp",
  title: "A TCP service on one core",
  contenders: ["nginx", "deno", "bun"],
  quickContenders: ["nginx", "deno", "bun"],
  rivals: "none",
  async run(lab) {
    const [missing] = missingTools(["redis-server"]);
    if (missing) throw new Error(missing);
    const count = Math.min(lab.size(5000, 200), socketLimit());
    const speed = newTable({
      id: "tcp",
      title: "Redis, no rules, one pinned core",
      columns: { rps: "req/s", cpu: "CPU µs a request" },
      chart: "rps",
    });
    const idle = newTable({
      id: "tcp-idle",
      title: `${count.toLocaleString("en")} idle connections`,
      columns: { kib: "KiB a connection, warm", cold: "The same from start-up" },
    });
    const [redis, upstream] = [await startRedis(), await nginxUpstream()];
    const ports = new Map<Proxy, number>();
    const start = async (contender: Contender): Promise<[Proxy, number]> => {
      const port = freePort();
      const services = { redis: { target: `tcp://127.0.0.1:${redis}`, port } };
      const own = contender.name === "nginx" ? nginxStream(port, redis) : contender;
      return [await startProxy(own, upstream, { pin: "proxy", rules: () => ({ services, global: [] }) }), port];
    };
    await lab.each([speed, idle], async (contender) => {
      const [fresh, freshPort] = await start(contender);
      addRound(idle, contender.name, { cold: await holdOpen(fresh.server, freshPort, count) });
      await fresh[Symbol.asyncDispose]();
      const [proxy, port] = await start(contender);
      await benchmark(proxy.server, port, lab.size(2 * COMMANDS, 1000));
      ports.set(proxy, port);
    });
    const fleet = [...ports.keys()];
    await lab.interleave(
      speed,
      fleet,
      ROUNDS,
      (one) => benchmark(one.server, ports.get(one)!, lab.size(COMMANDS, 2000)),
    );
    for (const [{ contender, server }, port] of ports) {
      addRound(idle, contender.name, { kib: await holdOpen(server, port, count) });
    }
    const method = `\`redis-benchmark ${FLAGS.join(" ")}\` through a warm proxy that is pinned to one core, against ` +
      `nginx's stream proxy; Redis and the load share the other cores. Medians of ${ROUNDS} interleaved rounds of ` +
      `${
        COMMANDS.toLocaleString("en")
      } commands. Memory is the growth of RSS once each connection has had one answer. ` +
      "From start-up, that includes the compiler's work and the heap's first growth, which any traffic brings.";
    return { method, tables: [speed, idle] };
  },
};

function nginxStream(own: number, redis: number): Contender {
  const stream = `server { listen 127.0.0.1:${own} backlog=8192; proxy_pass 127.0.0.1:${redis}; }`;
  return { name: "nginx", command: ({ port }) => nginxCommand(port, `return 200 '${HELLO}';`, "", stream) };
}

async function startRedis(): Promise<number> {
  const port = freePort();
  const child = new Child(["redis-server", "--port", `${port}`, "--bind", "127.0.0.1", "--save", ""], "load");
  while (!child.output.includes("Ready to accept")) {
    if (child.hasExited) throw new Error(`redis-server did not start: ${child.output.slice(-250)}`);
    await sleep(10);
  }
  return port;
}

async function benchmark(server: Server, port: number, commands: number): Promise<Figures> {
  const before = server.cpuUs();
  const output = await outputOf(["redis-benchmark", "-p", `${port}`, "-n", `${commands}`, ...FLAGS, "--csv"], "load");
  const rps = Number(/^"GET","([\d.]+)"/m.exec(output)?.[1]);
  if (!rps) throw new Error(`redis-benchmark gave no report: ${output}`);
  return { rps, cpu: (server.cpuUs() - before) / commands };
}

async function holdOpen(server: Server, port: number, count: number): Promise<number> {
  using stack = new DisposableStack();
  const before = server.rssMiB();
  for (let i = 0; i < count; i++) {
    const socket = stack.use(await Deno.connect({ hostname: "127.0.0.1", port }));
    await socket.write(PING);
    if (await socket.read(new Uint8Array(64)) !== "+PONG\r\n".length) throw new Error("a PING got no PONG");
  }
  return (server.rssMiB() - before) * 1024 / count;
}
