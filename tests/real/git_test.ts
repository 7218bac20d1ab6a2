import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import process from "node:process";
import { range } from "../support/clients.ts";
import { launch } from "../support/processes.ts";
import { test } from "../support/world.ts";

const ISOLATED = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", no_proxy: "*" };

/** Answers with `git http-backend`, as a CGI host would. */
const httpBackend = (root) => (res, { method, url, headers, body }) => {
  const [path, query = ""] = url.split("?");
  const env = {
    ...ISOLATED,
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: headers["git-protocol"] ?? "",
    REMOTE_USER: "test",
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: query,
    CONTENT_TYPE: headers["content-type"] ?? "",
    HTTP_CONTENT_ENCODING: headers["content-encoding"] ?? "",
  };
  const child = execFile("git", ["http-backend"], { env, encoding: "buffer", maxBuffer: 1 << 26 }, (_, output) => {
    const end = output.indexOf("\r\n\r\n");
    const lines = output.subarray(0, end).toString().split("\r\n");
    const { Status = "200", ...head } = Object.fromEntries(lines.map((line) => line.split(": ")));
    res.writeHead(parseInt(Status), head).end(output.subarray(end + 4));
  });
  child.stdin.on("error", () => {}).end(body);
};

test("git pushes and clones over smart HTTP, in a lane too, and notices a pack that is cut short", async (t) => {
  const p = await t.proxy({}, { reply: httpBackend(t.dir) });
  const run = (line) => launch(t, ["git", ...line.split(" ")], { env: ISOLATED }).exited;
  const git = async (line) => {
    const { code, output, stdout } = await run(line);
    assert.equal(code, 0, output);
    return stdout;
  };

  // Over 1 MiB, git sends its pack in chunks; and it gzips a request for many commits.
  const bytes = randomBytes(2 << 20);
  await git("init --bare -b main origin.git");
  await git("init -b main source");
  t.file("source/blob", bytes);
  await git("-C source add blob");
  const author = "-c user.name=Test -c user.email=test@example.com";
  await git(`-C source ${author} commit -m first`);
  for (const i of range(25)) await git(`-C source ${author} tag -m tag v${i}`);
  await git(`-C source push --tags ${p.url}/origin.git main`);
  assert.ok(p.up.seen.some(({ headers }) => headers["transfer-encoding"] === "chunked"));

  const refs = await git("-C source show-ref --heads --tags");
  await p.lane("sliced", { global: [{ slice: { bytes: 4001 } }] });
  const bases = { direct: p.up.url, proxied: p.url, sliced: `${p.url}/_chaos/via/sliced` };
  for (const [name, base] of Object.entries(bases)) {
    p.up.seen.length = 0;
    await git(`clone ${base}/origin.git ${name}`);
    assert.equal(await git(`-C ${name} show-ref --heads --tags`), refs);
    assert.ok(readFileSync(`${t.dir}/${name}/blob`).equals(bytes), name);
    assert.ok(p.up.seen.some(({ headers }) => headers["content-encoding"] === "gzip"), name);
  }

  await p.lane("cut", { global: [{ truncate: { bytes: "1mb" } }] });
  const cut = await run(`clone ${p.url}/_chaos/via/cut/origin.git cut`);
  assert.equal(cut.code, 128, cut.output);
  assert.equal((await p.entries("lane=cut")).at(-1).faults[0].fault, "truncate");
}, { needs: ["git"] });
