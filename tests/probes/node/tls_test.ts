import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createAuthority, signerOf } from "../../../src/net/tls/authority.ts";
import { test } from "../../support/world.ts";
import { alone, ENV, NODES, PROJECT, withPackages } from "./support.ts";

for (const node of NODES) {
  test(`on ${node}, a client accepts the proxy exactly when it would accept its server`, async (t) => {
    const ca = await createAuthority();
    const identity = await (await signerOf(ca))(["localhost", "api.pay.test"]);
    const env = { ...ENV, IDENTITY: JSON.stringify({ ...identity, ca: ca.cert }) };
    const { stdout } = await alone(t, [node, "tls.mjs"], env);
    assert.match(
      stdout,
      /^trusted 1\.1,localhost,false\nuntrusted [A-Z_]+\n[^]*\nmutual 1\.1,localhost,true\ngot 2\.0/,
    );

    const [config, har] = [t.file("chaos.yaml", "discover: true"), `${t.dir}/calls.har`];
    const command = ["sh", "-c", `"$0" tls.mjs > "$1"`, node, `${t.dir}/printed`];
    const run = await t.cli(["run", "--config", config, "--har", har, "--", ...command], { cwd: PROJECT, env });
    assert.equal(readFileSync(`${t.dir}/printed`, "utf8"), stdout, run.output);
    assert.deepEqual(
      JSON.parse(readFileSync(har, "utf8")).log.entries.map(({ request }) => new URL(request.url).pathname),
      ["/trusted", "/careless", "/named", "/pinned", "/got", "/undici", "/grpc"],
      run.output,
    );
    assert.match(run.output, /at tls\.mjs:\d+: its client proves who it is in the TLS handshake/);
  }, withPackages());
}
