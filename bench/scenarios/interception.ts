import type { Entry } from "../../src/base/api.ts";
import { createAuthority, signerOf } from "../../src/net/tls/authority.ts";
import { type Lab, PAIR_WARM_UP_S, type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { compareLoads, SIDE_BY_SIDE, SIDE_BY_SIDE_COLUMNS } from "../load/side_by_side.ts";
import { type Load, wrk } from "../load/wrk.ts";
import { missingTools } from "../machine.ts";
import { startProxy } from "../servers/proxy.ts";
import type { Rules } from "../servers/rules.ts";
import { scratchFile } from "../servers/scratch.ts";
import { freePort, Server } from "../servers/server.ts";
import { nginxUpstream } from "../servers/upstreams.ts";
import { newTable, type Table } from "../table.ts";

const HOST = "api.bench.test";
const ROUNDS = 5;

/** Long enough for a round's 50 handshakes to be little of its cost, which takes mitmproxy longer. */
const ROUND_S = { own: 3, mitmproxy: 8 };

const MITMPROXY_COLUMNS = { rps: "req/s", baseRps: "mitmproxy's req/s", times: "Times mitmproxy's" };

export const interception: Scenario = {
  name: "interception",
  title: "Intercepted HTTPS",
  ...SUBJECT_ALONE,
  async run(lab) {
    const notes = missingTools(["mitmdump"]);
    const { upstream, tlsUrl } = await upstreamWithTls();
    const ways = [
      { id: "interception", title: "To a stand-in on plain HTTP", target: upstream.url },
      { id: "interception-tls", title: "To a host on HTTPS", target: tlsUrl },
    ];
    const tables: Table[] = [];
    for (const { id, title, target } of ways) {
      const own = newTable({
        id,
        title: `${title}, against plain HTTP with no service`,
        columns: SIDE_BY_SIDE_COLUMNS,
      });
      const rival = newTable({
        id: `${id}-mitmproxy`,
        title: `${title}, against mitmproxy`,
        columns: MITMPROXY_COLUMNS,
      });
      const wanted = notes.length === 0 ? [own, rival] : [own];
      tables.push(...wanted);
      await lab.each(wanted, async (contender) => {
        await using plain = await startProxy(contender, upstream, { pin: "proxy" });
        await using proxy = await startProxy(contender, upstream, { pin: "proxy", rules: intercepting(target) });
        const besidePlain = async (seconds: number) =>
          compareLoads(...await pair(lab, plain.server, proxy.server, seconds));
        // The port is open before the CA is made.
        await (await fetch(`${proxy.server.url}/_chaos/ca.pem`)).text();
        await besidePlain(PAIR_WARM_UP_S);
        await expectIntercepted(proxy.server);
        await lab.repeat(own, contender.name, ROUNDS, () => besidePlain(ROUND_S.own));
        if (notes.length > 0) return;
        await using mitmproxy = await Server.start((port) => mitmdump(port, target), "proxy");
        await lab.repeat(rival, contender.name, ROUNDS, async () => {
          const [theirs, ours] = await pair(lab, mitmproxy, proxy.server, ROUND_S.mitmproxy, HOST);
          return { rps: 1e6 / ours.cpu, baseRps: 1e6 / theirs.cpu, times: theirs.cpu / ours.cpu };
        });
      });
    }
    const method =
      `${SIDE_BY_SIDE} No rules; medians of ${ROUNDS} rounds. wrk cannot open a tunnel, so it speaks TLS ` +
      "to the proxy's port and names the host in `Host`, as a client does behind the Node hook; mitmdump takes the same " +
      "in its reverse mode. Connections are kept alive.";
    return { method, tables, notes };
  },
};

function pair(lab: Lab, base: Server, other: Server, fullSeconds: number, baseHost?: string): Promise<[Load, Load]> {
  const options = { seconds: lab.size(fullSeconds, 1), connections: lab.size(50, 2), pin: "load" } as const;
  return Promise.all([wrk(base, { ...options, tlsHost: baseHost }), wrk(other, { ...options, tlsHost: HOST })]);
}

function intercepting(target: string): Rules {
  return () => ({ global: [], services: { bench: { host: HOST, target, upstream: { insecure: true } } } });
}

function mitmdump(port: number, target: string): string[] {
  const options = [`confdir=${scratchFile("mitmproxy")}`, "keep_host_header=true", "ssl_insecure=true"];
  const mode = `reverse:${target}@127.0.0.1:${port}`;
  return ["mitmdump", "--quiet", "--mode", mode, ...options.flatMap((option) => ["--set", option])];
}

async function upstreamWithTls(): Promise<{ upstream: Server; tlsUrl: string }> {
  const { cert, key } = await (await signerOf(await createAuthority()))([HOST]);
  const address = `127.0.0.1:${freePort()}`;
  const files = `ssl_certificate ${scratchFile("cert.pem", cert)}; ssl_certificate_key ${scratchFile("key.pem", key)};`;
  const tls = `listen ${address} ssl; ssl_protocols TLSv1.3; ${files}`;
  return { upstream: await nginxUpstream("load", tls), tlsUrl: `https://${address}` };
}

/** A request for no service would go to the target, and get the same answer. */
async function expectIntercepted({ url }: Server): Promise<void> {
  const { entries }: { entries: Entry[] } = await (await fetch(`${url}/_chaos/journal?service=bench&last=1`)).json();
  if (entries.length === 0) throw new Error("the load was not intercepted");
}
