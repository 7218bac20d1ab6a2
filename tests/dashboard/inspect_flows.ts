import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFile } from "node:child_process";
import { once } from "node:events";
import http2 from "node:http2";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { connect, openSocket } from "../support/clients.ts";
import { isInstalled } from "../support/processes.ts";
import { listening, respond, startUpstream, trickle } from "../support/upstreams.ts";
import { atVersion, button, clipboard, downloaded, eventually, field, hasRows, openTab, rows, see } from "./browser.ts";

const JSON_TYPE = { "content-type": "application/json" };

const inProgress = (page) => field(page, "In progress").getByRole("listitem");
const details = (page) => field(page, "Request details");
const row = (page, text) => rows(page).filter({ hasText: text });

/** Opens a row, and gives its command once the toast has said `told`. */
async function curlOf(page, text, told) {
  await row(page, text).first().click();
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await button(page, "Copy as curl").click();
  await see(page, told);
  return eventually(async () => {
    assert.match(await clipboard(page), /curl/);
    return clipboard(page);
  });
}

async function shell(stack, command) {
  const cwd = await Deno.makeTempDir();
  stack.defer(() => Deno.remove(cwd, { recursive: true }));
  return (await promisify(execFile)("sh", ["-c", command], { cwd })).stdout;
}

export const inspectFlows = {
  async "six hanging requests leave the page in control, and seven dashboards leave the app alone"({ serve, open }) {
    const proxy = await serve('target: demo\nroutes: { "/hang": [hang] }');
    const page = await open(proxy.dashboard);
    await Promise.all(Array.from({ length: 6 }, async () => {
      const tab = await page.context().newPage();
      await tab.goto(proxy.dashboard);
      await atVersion(tab, 2);
    }));
    assert.equal(await page.evaluate(async () => (await fetch("/users/1")).status), 200);
    await page.bringToFront();
    await page.evaluate(() => [1, 2, 3, 4, 5, 6].forEach((n) => fetch(`/hang?${n}`).catch(() => {})));
    await inProgress(page).nth(5).waitFor();
    await page.getByRole("switch", { name: "Chaos" }).click();
    await atVersion(page, 3);
    await button(page, "Test").click();
    await button(page, "Send a test request").click();
    await hasRows(page, 2);
  },

  async "requests in progress show, and each row ends up saying who broke it"({ stack, serve, open }) {
    const stream = trickle({ "content-type": "text/event-stream" }, ["data: 1\n\n", "data: 2\n\n"], { open: true });
    const up = await startUpstream(
      stack,
      (res, { url }) => url === "/sse" ? stream(res) : respond(JSON_TYPE, "{}")(res),
    );
    const routes = {
      "/hang": [{ name: "stuck", hang: {} }],
      "/ws": [{ websocket: { cutAfter: 1 } }],
      "/bad": ["corrupt"],
    };
    const proxy = await serve(JSON.stringify({ target: up.url, routes }));
    const [hanging, streaming] = [await connect(stack, proxy.port), await connect(stack, proxy.port)];
    hanging.write("GET /hang HTTP/1.1\r\nhost: h\r\n\r\n");
    streaming.write("GET /sse HTTP/1.1\r\nhost: h\r\n\r\n");
    const page = await open(proxy.dashboard);
    await see(inProgress(page), /Streaming.*\/sse.*2 events/);
    await inProgress(page).getByRole("button", { name: /Held.*\/hang.*by stuck/ }).click();
    await see(details(page), "Held by the hang");
    assert.equal(await page.getByText("No traffic yet").count(), 0);
    hanging.socket.destroy();
    await see(details(page), "Injected: the client gave up");

    const socket = await openSocket(stack, `${proxy.url}/ws`);
    await row(page, "/ws").click();
    await see(details(page), "The socket is open");
    socket.send("one");
    await see(details(page), "Injected: a rule cut, closed or silenced this WebSocket");
    await proxy.hit("/bad");
    await proxy.hit("/lost", { headers: { "x-chaos-lane": "none" } });
    await row(page, "/lost").click();
    await see(details(page), "it named a lane that does not exist");
    for (const text of ["Injected 3", "Passed 0"]) await see(field(page, "Charts"), text);
    await field(page, "Show").selectOption("injected");
    await see(page, "3 of 4 requests");
  },

  async "the table goes on following while the list above it comes and goes"({ stack, serve, open }) {
    const proxy = await serve('target: demo\nroutes: { "/hang": [hang] }');
    await Promise.all(Array.from({ length: 40 }, () => proxy.hit("/users")));
    const page = await open(proxy.dashboard);
    const wire = await connect(stack, proxy.port);
    wire.write("GET /hang HTTP/1.1\r\nhost: h\r\n\r\n".repeat(4));
    await inProgress(page).nth(3).waitFor();
    // When rows arrive as the list goes, the browser's own scroll is reported before the table has been measured again.
    await field(page, "In progress").evaluate(async (list) => {
      for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
      list.style.display = "none";
      document.querySelector("[role=grid]").dispatchEvent(new Event("scroll"));
    });
    wire.socket.destroy();
    await Promise.all(Array.from({ length: 20 }, () => proxy.hit("/users")));
    await see(page, "64 requests");
    assert.equal(await button(page, "Follow the newest").count(), 0);
  },

  async "an old row's link finds its rule where that is now, or says that it is gone"({ serve, open }) {
    const config = (...global) => JSON.stringify({ target: "demo", global });
    const proxy = await serve("target: demo\nglobal: [latency: 1.0, fail: { status: 418 }]\n");
    await proxy.hit("/users");
    await proxy.reload(config({ fail: { status: 418 } }, { latency: 2 }));
    const page = await open(proxy.dashboard);
    await rows(page).click();
    await button(details(page), "global[0]").click();
    await see(page, "That rule has been changed or removed since version 2");
    await see(page, 'It was {"latency":{"ms":1.0}}.');
    await button(details(page), "global[1]").click();
    await page.locator(".rule-card:focus", { hasText: "418" }).waitFor();
  },

  async "bodies show as text, go into the command and the HAR, and are sent again"({ stack, serve, open }) {
    const replies = {
      "/orders": respond({ ...JSON_TYPE, "content-encoding": "gzip" }, gzipSync('{"error":"<img src=x>"}'), 422),
      "/binary": respond({}, Buffer.from([0, 255, 65])),
      "/huge": respond(JSON_TYPE, "[".repeat(3e6)),
      "/broken": respond(JSON_TYPE, '{"a":,'),
    };
    const up = await startUpstream(stack, (res, { url }) => replies[url.split("?")[0]](res));
    const proxy = await serve(`target: ${up.url}`);
    const body = '{"id":1234567890123456789,"note":"it\'s","pwd":"hunter2"}';
    const headers = { ...JSON_TYPE, "x-auth-key": "hunter2" };
    await proxy.hit("/orders?sig=hunter2&pageToken=p2", { method: "POST", body, headers });
    await proxy.hit("/binary", { method: "PUT", body: Buffer.from([0, 13, 10, 255]) });
    await proxy.hit("/huge", { method: "POST", body: "x".repeat(40_000) });
    await proxy.hit("/broken");
    const page = await open(proxy.dashboard);

    const command = await curlOf(page, "/orders", "It lacks the header x-auth-key. Fill in what reads [redacted]");
    await see(field(page, "Request body"), '"id": 1234567890123456789,');
    await see(field(page, "Response body"), '"error": "<img src=x>"');
    assert.equal(await page.locator("img").count(), 0);
    const har = await downloaded(page, "Export HAR");
    for (const text of [command, har]) {
      assert.deepEqual([/hunter2/.test(text), /p2/.test(text), /6789/.test(text)], [false, true, true]);
    }
    await button(page, "Send again").click();
    await hasRows(page, 5);
    assert.deepEqual([`${up.seen[4].body}`, up.seen[4].headers["x-auth-key"]], [body, "hunter2"]);

    const binary = await curlOf(page, "/binary", "Copied as curl.");
    await see(field(page, "Response body"), /00 ff 41\s+\.\.A/);
    assert.match(await curlOf(page, "/huge", "The whole body was not kept"), /@body.bin/);
    await see(field(page, "Response body"), "Only its start is here");
    await button(page, "Send again").click();
    await see(page, "was not kept whole");
    await row(page, "/broken").click();
    await see(field(page, "Response body"), '{"a":,');
    if (!isInstalled("curl")) return;
    for (const text of [command, binary]) await shell(stack, text);
    assert.deepEqual(up.seen.slice(5).map(({ body }) => body), [
      Buffer.from(body.replace("hunter2", "[redacted]")),
      up.seen[1].body,
    ]);
  },

  async "a breakpoint is set from a row, and each paused request goes on, fails or drops"({ serve, open }) {
    const proxy = await serve('target: demo\nroutes: { "POST /orders": [{ latency: 1 }] }');
    const order = (name) =>
      proxy.hit("/orders", { method: "POST", headers: JSON_TYPE, body: `{"query":"query ${name} { a }"}` });
    await order("Mine");
    const page = await open(proxy.dashboard);
    await row(page, "Mine").click();
    await button(page, "Pause requests like this").click();
    await atVersion(page, 3);
    assert.deepEqual((await proxy.written()).global[0].when, { method: "POST", path: "/orders", operation: "Mine" });
    assert.equal(await order("Other"), 201);

    for (const [choice, status] of [["Go on", 201], ["Fail with 503", 503], ["Drop", 0]]) {
      const call = order("Mine");
      await inProgress(page).getByRole("button", { name: /Paused/ }).click();
      await see(details(page), "The upstream has not seen the request");
      await see(field(page, "Request body"), "query Mine");
      assert.equal(await page.title(), "(1 paused) chaos-edge");
      await button(inProgress(page), choice).click();
      assert.equal(await call, status);
      await see(details(page), "waited until it was released");
    }
    const calls = [order("Mine"), order("Mine"), order("Mine")];
    await inProgress(page).nth(2).waitFor();
    await button(inProgress(page).first(), "Go on").dblclick({ delay: 150 });
    await button(page, "Let 2 go on").click();
    assert.deepEqual(await Promise.all(calls), [201, 201, 201]);
    await button(page, "Stop pausing these").click();
    await atVersion(page, 4);
    assert.equal(await order("Mine"), 201);
  },

  async "rows name their service and protocol, and a failed gRPC call is no success"({ stack, serve, open }) {
    const grpc = await listening(
      stack,
      http2.createServer().on("stream", (stream) => {
        stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
        stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "14" })).resume().end(Buffer.alloc(5));
      }),
    );
    const pay = await startUpstream(stack);
    const proxy = await serve(
      JSON.stringify({ target: grpc.url, services: { pay: { host: "pay.test", target: pay.url } } }),
    );
    await proxy.api("lanes/a", { method: "PUT", body: "{}" });
    const session = http2.connect(proxy.url);
    stack.defer(() => session.destroy());
    const head = {
      ":method": "POST",
      ":path": "/shop.Cart/Add",
      "content-type": "application/grpc",
      "x-chaos-lane": "a",
    };
    await once(session.request(head).end(Buffer.alloc(5)).resume(), "close");
    const page = await open(`${proxy.dashboard}#traffic?lane=a`);
    await row(page, /HTTP\/2.*gRPC 14, Real error/).click();
    await see(details(page), "the upstream ended the call with UNAVAILABLE");

    await button(page, "Test").click();
    await field(page, "Service").selectOption("pay");
    await field(page, "Path").fill("/charges");
    await button(page, "Send a test request").click();
    const command = await curlOf(page, "pay.test/charges", "Copied as curl");
    assert.ok(command.includes(`curl -i https://pay.test/charges \\\n  --proxy ${proxy.url.replace("//", "//a:x@")}`));
    for (const [text, found] of [["grpc:unavailable protocol:h2", "Cart"], ["service:pay host:pay.test", "charges"]]) {
      await field(page, "Filter").fill(text);
      await eventually(async () =>
        assert.match((await rows(page).allTextContents()).join("\n"), RegExp(`^.*${found}.*$`))
      );
    }

    await field(page, "Filter").fill("");
    await row(page, "Cart").click();
    await button(page, "Pause requests like this").click();
    await atVersion(page, 2);
    const call = once(session.request(head).end(Buffer.from("\0\0\0\0\x02hi")).resume(), "close");
    await inProgress(page).getByRole("button", { name: /Paused.*Cart/ }).click();
    await see(details(page), "The upstream has not seen the request");
    await see(field(page, "Request body"), "02 68 69");
    assert.ok(await inProgress(page).locator(".url").evaluate((url) => url.scrollWidth <= url.clientWidth));
    await button(inProgress(page), "Go on").click();
    await call;
    await see(details(page), "waited until it was released");
    if (!isInstalled("curl")) return;
    assert.match(await shell(stack, command), /"url":"\/charges"/);
    assert.equal((await proxy.api("journal?lane=a")).entries.length, 4);
  },

  async "a filter explains itself and outlives a reload; Clear reaches every page and drops ids"({ serve, open }) {
    const proxy = await serve("target: demo\nglobal: [{ when: { first: 1 }, fail: { phase: response } }]");
    for (let i = 0; i < 2; i++) await proxy.hit("/orders", { method: "POST" });
    const [page, narrow] = [
      await open(proxy.dashboard),
      await open(proxy.dashboard, { viewport: { width: 320, height: 600 } }),
    ];
    await field(page, "Filter").fill("status:five");
    await see(page, "“status:five” cannot be read");
    await field(page, "Filter").fill(`${proxy.url}/orders status:>=500`);
    await hasRows(page, 1);
    await page.reload();
    await see(page, "1 of 2 requests");
    await openTab(page, "Verdict");
    await button(page, "Show the 2 requests").click();
    await see(details(page), "Injected");

    await hasRows(narrow, 2);
    const spills = (box) => box.scrollWidth > box.clientWidth || box.getBoundingClientRect().right > innerWidth;
    for (const box of await narrow.locator(".toolbar, .toolbar .button").all()) assert.ok(!await box.evaluate(spills));
    await button(narrow, "Clear").click();
    await see(page, "No traffic yet");
    assert.deepEqual([await field(page, "Filter").inputValue(), await details(page).count()], ["", 0]);
    await proxy.hit("/users");
    await see(rows(page), "503");
  },
};
