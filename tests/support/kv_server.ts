// A KV Connect server in memory, at a distance that the test chooses. Only what the store uses: ranges, checks, sets and deletes.
import { Buffer } from "node:buffer";
import net from "node:net";
import { sleep } from "./clients.ts";
import { listening } from "./upstreams.ts";

const messages = new URL("../../node_modules/@deno/kv/esm/proto/messages/com/deno/kv/datapath/", import.meta.url);
const [Read, Rows, Write, Written] = await Promise.all(
  ["SnapshotRead", "SnapshotReadOutput", "AtomicWrite", "AtomicWriteOutput"].map((name) =>
    import(`${messages}${name}.js`)
  ),
);

const text = (bytes = []) => Buffer.from(bytes).toString("latin1");

export class KvServer {
  roundTripMs = 0;
  /** Refuses every call while it is set. */
  isDown = false;
  /** The next write to a key that holds this text is stored, and its reply lost. */
  loseReplyTo;
  rows = new Map();
  #writes = 0;

  constructor(t) {
    const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => this.#answer(request));
    this.url = `http://127.0.0.1:${server.addr.port}`;
    t.defer(() => server.shutdown());
  }

  /** Moves the server behind a port that hangs up on the other version of HTTP. */
  async speakOnly(t, version) {
    const { port } = new URL(this.url);
    const gate = net.createServer((socket) =>
      socket.once("data", (first) => {
        if (text(first).startsWith("PRI ") !== (version === "HTTP/2")) return socket.destroy();
        const server = net.connect(Number(port), "127.0.0.1").on("error", () => {});
        server.write(first);
        socket.on("close", () => server.destroy()).pipe(server).pipe(socket);
      })
    );
    const front = await listening(t, gate);
    this.url = front.url;
    return front;
  }

  /** Starts an instance on this store. */
  join(t, env = {}) {
    return t.serve(["--store", this.url], { env: { DENO_KV_ACCESS_TOKEN: "unused", ...env } });
  }

  async #answer(request) {
    const { pathname } = new URL(request.url);
    const body = await request.bytes().catch(() => undefined);
    await sleep(this.roundTripMs);
    if (!body || this.isDown) return new Response(null, { status: 503 });
    if (pathname === "/") {
      return Response.json({
        version: 2,
        databaseId: "00000000-0000-4000-8000-000000000000",
        endpoints: [{ url: `${this.url}/data`, consistency: "strong" }],
        token: "unused",
        expiresAt: new Date(Date.now() + 86_400_000),
      });
    }
    const reply = pathname.endsWith("/atomic_write")
      ? this.#write(Write.decodeBinary(body))
      : this.#read(Read.decodeBinary(body));
    return new Response(reply, { status: reply ? 200 : 502, headers: { "content-type": "application/x-protobuf" } });
  }

  #read({ ranges }) {
    const within = ({ start, end, limit }) => {
      const [from, to] = [text(start), text(end)];
      const keys = limit === 1 && to === `${from}\0`
        ? [from]
        : [...this.rows.keys()].filter((key) => from <= key && key < to);
      return { values: keys.sort().slice(0, limit).flatMap((key) => this.rows.get(key) ?? []) };
    };
    return Rows.encodeBinary({ status: "SR_SUCCESS", readIsStronglyConsistent: true, ranges: ranges.map(within) });
  }

  #write({ checks, mutations }) {
    const holds = ({ key, versionstamp }) => text(versionstamp) === text(this.rows.get(text(key))?.versionstamp);
    if (!checks.every(holds)) return Written.encodeBinary({ status: "AW_CHECK_FAILURE", failedChecks: [] });
    const versionstamp = Buffer.from(String(++this.#writes).padStart(20, "0"), "hex");
    for (const { mutationType, key, value } of mutations) {
      this.rows.delete(text(key));
      if (mutationType === "M_DELETE") continue;
      this.rows.set(text(key), { key, versionstamp, value: value.data, encoding: value.encoding });
    }
    if (!this.loseReplyTo || !mutations.some(({ key }) => text(key).includes(this.loseReplyTo))) {
      return Written.encodeBinary({ status: "AW_SUCCESS", versionstamp, failedChecks: [] });
    }
    this.loseReplyTo = undefined;
  }
}
