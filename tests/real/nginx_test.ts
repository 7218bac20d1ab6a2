import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { gunzipSync } from "node:zlib";
import { range, until } from "../support/clients.ts";
import { launch } from "../support/processes.ts";
import { test } from "../support/world.ts";

const needs = ["nginx", "openssl", "curl"];
const TEXT = range(50_000).join("\n");

/** nginx over TLS, serving and storing files in the test's folder. Gives its URL and that of a proxy with no rules. */
async function startNginx(t) {
  const openssl = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
  assert.equal((await launch(t, `${openssl} -keyout key.pem -out cert.pem`.split(" ")).exited).code, 0);
  t.file("text.txt", TEXT);
  mkdirSync(`${t.dir}/folder`);

  // nginx cannot pick a free port, and another test may take the one picked for it.
  for (let attempt = 1;; attempt++) {
    const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const { port } = probe.addr;
    probe.close();
    const config = t.file(
      "nginx.conf",
      `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
      http {
        ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path temp;`).join(" ")}
        access_log off; types { text/plain txt; } gzip on; gzip_types text/plain; gzip_vary on;
        server {
          listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
          root .; dav_methods PUT; client_max_body_size 0;
          location /small { client_max_body_size 1k; }
        }
      }`,
    );
    const env = { PATH: `${process.env.PATH}:/usr/sbin` };
    const run = launch(t, ["nginx", "-e", "stderr", "-p", t.dir, "-c", config], { env });
    await until(() => run.code !== undefined || existsSync(`${t.dir}/nginx.pid`), "nginx to listen");
    if (run.code === undefined) {
      const up = { url: `https://127.0.0.1:${port}` };
      return { direct: up.url, proxied: (await t.proxy({ upstream: { insecure: true } }, { up })).url };
    }
    assert.ok(attempt < 3, run.output);
  }
}

/** The final response, without the headers that belong to one hop or one moment. */
async function curl(t, url, ...args) {
  t.file("body", "");
  const run = await launch(t, ["curl", "-qsSk", "--noproxy", "*", "-D", "-", "-o", "body", ...args, url]).exited;
  assert.equal(run.code, 0, run.output);
  const head = run.stdout.trimEnd().split("\r\n\r\n").at(-1).split("\r\n")
    .filter((line) => !/^(date|connection|keep-alive|transfer-encoding):/i.test(line));
  const body = args.includes("--head") ? undefined : readFileSync(`${t.dir}/body`);
  return { status: Number(head[0].split(" ")[1]), head, body };
}

test("nginx over TLS gives the same heads and bytes as it does direct", async (t) => {
  const { direct, proxied } = await startNginx(t);
  const same = async (status, path, ...args) => {
    const reply = await curl(t, proxied + path, ...args);
    assert.equal(reply.status, status, `${path} ${args}`);
    assert.deepEqual(reply, await curl(t, direct + path, ...args));
    return reply;
  };

  const { head, body } = await same(200, "/text.txt");
  const header = (name) => head.find((line) => line.startsWith(`${name}: `)).slice(name.length + 2);
  assert.equal(`${body}`, TEXT);
  assert.equal(`${gunzipSync((await same(200, "/text.txt", "-H", "Accept-Encoding: gzip")).body)}`, TEXT);
  await same(200, "/text.txt", "--head");
  await same(200, "/text.txt", "--head", "-H", "Accept-Encoding: gzip");

  assert.equal(`${(await same(206, "/text.txt", "-r", "1000-99999")).body}`, TEXT.slice(1000, 100_000));
  await same(206, "/text.txt", "-r", "-10", "-H", `If-Range: ${header("ETag")}`);
  await same(200, "/text.txt", "-r", "-10", "-H", 'If-Range: "stale"');
  await same(416, "/text.txt", "-r", "99999999-");

  await same(304, "/text.txt", "-H", `If-None-Match: ${header("ETag")}`);
  await same(304, "/text.txt", "-H", `If-Modified-Since: ${header("Last-Modified")}`);
  await same(412, "/text.txt", "-H", 'If-Match: "stale"');
  await same(301, "/folder");
  await same(404, "/missing");
}, { needs });

test("nginx stores a large upload whole, sized or chunked, and its early refusal gets through", async (t) => {
  const { proxied } = await startNginx(t);
  const bytes = randomBytes(20 << 20);
  const upload = ["-T", t.file("upload", bytes)];
  for (const [name, ...args] of [["sized"], ["chunked", "-H", "Transfer-Encoding: chunked"]]) {
    assert.equal((await curl(t, `${proxied}/${name}`, ...upload, ...args)).status, 201);
    assert.ok(readFileSync(`${t.dir}/${name}`).equals(bytes), name);
  }
  assert.equal((await curl(t, `${proxied}/small`, ...upload)).status, 413);
}, { needs });
