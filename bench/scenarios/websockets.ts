import { setTimeout as sleep } from "node:timers/promises";
import type { Scenario } from "../lab.ts";
import { BareSocket, openMany } from "../load/bare_socket.ts";
import { paced } from "../load/pace.ts";
import { ephemeralPorts, socketLimit } from "../machine.ts";
import { SUBJECT } from "../servers/contenders.ts";
import { HELLO_PATH } from "../servers/payloads.ts";
import { startProxy } from "../servers/proxy.ts";
import type { Server } from "../servers/server.ts";
import { streamUpstream } from "../servers/upstreams.ts";
import { median, quantile } from "../statistics.ts";
import { addRound, figure, type Figures, newTable, type Table } from "../table.ts";

const MESSAGES_A_SECOND = 3000;
const PROBES_A_SECOND = 50;
const STORM_LIMIT_MS = 20_000;
const ON_PAPER = 50_000;

export const websockets: Scenario = {
  name: "websockets",
  title: "WebSockets",
  contenders: ["direct", "caddy", "deno", "deno-edge", "bun"],
  quickContenders: ["deno", "deno-edge", "bun"],
  async run(lab) {
    const count = Math.min(lab.size(9000, 200), socketLimit());
    const table = newTable({
      id: "websockets",
      title: `${count.toLocaleString("en")} open sockets`,
      columns: {
        kib: "KiB a socket",
        idle: "RSS before, MiB",
        p50: "Message p50 ms",
        p99: "Message p99 ms",
        lag: "Lag p99 ms",
        storm: "Storm s",
        retries: "Retries in storm",
      },
      chart: "kib",
    });
    await lab.each(table, async (contender) => {
      await using upstream = await streamUpstream();
      await using proxy = await startProxy(contender, upstream);
      const { server } = proxy;
      // The first socket loads code that is not a cost of each, and soon shows up a proxy that passes none.
      using _first = await connect(server, 3000);
      const idle = server.rssMiB();
      {
        using stack = new DisposableStack();
        const sockets = await openMany(stack, count, () => connect(server));
        const times = await exchangeMessages(server, sockets);
        addRound(table, contender.name, { ...times, idle, kib: (server.rssMiB() - idle) * 1024 / count });
      }
      addRound(table, contender.name, await storm(server, count));
    });
    const method = `Bare sockets connect to an echo server, then each sends a message, ${MESSAGES_A_SECOND} a second ` +
      "in all. Memory is the growth of RSS by then; for `direct`, the echo server's. Event-loop lag is seen from " +
      "outside, as the time of a small GET during the messages. In the storm all sockets close and reconnect at " +
      "once, and it ends when each has had an echo.";
    return { method, tables: [table], notes: onPaper(table) };
  },
};

async function connect({ port }: Server, limitMs?: number): Promise<BareSocket> {
  using stack = new DisposableStack();
  const socket = stack.use(await BareSocket.open(port));
  if (limitMs) socket.limitMs = limitMs;
  await socket.upgrade("/echo");
  await socket.echo();
  stack.move();
  return socket;
}

async function exchangeMessages({ port }: Server, sockets: readonly BareSocket[]): Promise<Figures> {
  const [times, lags] = await Promise.all([
    paced(sockets.length, MESSAGES_A_SECOND, (index) => sockets[index].echo()),
    paced(Math.ceil(sockets.length / MESSAGES_A_SECOND * PROBES_A_SECOND), PROBES_A_SECOND, async () => {
      using probe = await BareSocket.open(port);
      return await probe.get(HELLO_PATH);
    }),
  ]);
  return { p50: median(times), p99: quantile(times, 0.99), lag: quantile(lags, 0.99) };
}

async function storm(server: Server, count: number): Promise<Figures> {
  using stack = new DisposableStack();
  const start = performance.now();
  let retries = 0;
  // A proxy can run out of files until it has noticed the old sockets close, and real clients would try again.
  const reconnect = (): Promise<unknown> =>
    connect(server).then((socket) => stack.use(socket), async (error) => {
      if (performance.now() - start > STORM_LIMIT_MS) throw error;
      retries++;
      await sleep(250);
      return reconnect();
    });
  const failures = (await Promise.allSettled(Array.from({ length: count }, reconnect)))
    .filter((outcome) => outcome.status === "rejected");
  if (failures.length > 0) throw new Error(`${failures.length} did not reconnect: ${failures[0].reason}`);
  return { storm: (performance.now() - start) / 1000, retries };
}

function onPaper(table: Table): string[] {
  const [kib, idle] = [figure(table, SUBJECT, "kib"), figure(table, SUBJECT, "idle")];
  if (Number.isNaN(kib)) return [];
  const whole = (value: number): string => Math.round(value).toLocaleString("en");
  return [
    `On paper, ${whole(ON_PAPER)} sockets on \`${SUBJECT}\` need ${whole(idle)} MiB + ${whole(ON_PAPER)} × ` +
    `${kib.toFixed(1)} KiB = ${whole(idle + ON_PAPER * kib / 1024)} MiB of RSS, besides the kernel's buffers, and a ` +
    `file limit above ${whole(2 * ON_PAPER)}. With ${whole(ephemeralPorts())} ephemeral ports for each upstream ` +
    `address, they need ${Math.ceil(ON_PAPER / ephemeralPorts())} of those addresses, or a wider range.`,
  ];
}
