import assert from "node:assert/strict";
import { connect } from "node:net";
import { atVersion, button, downloaded, field, openTab, see } from "./browser.ts";
import { dial, echo, portOfDb, tcpServer } from "../tcp/support.ts";

const CONFIG = `services:
  # Who they are.
  users: demo # built in
global:
  - when: { service: users }
    latency: 1
`;

export const serviceFlows = {
  async "a TCP service shows its exchanges and connections, and is offered only what applies"({ serve, open, stack }) {
    const t = { defer: (cleanup) => stack.defer(cleanup) };
    const config = `services:\n  db: ${(await tcpServer(t)).target}\n`;
    const proxy = await serve(config, {}, { services: { db: "tcp://localhost:1" } });
    const page = await open(proxy.dashboard);
    const port = await portOfDb(proxy);
    await see(page, `127.0.0.1:${port}`);
    const [client, other] = [await dial(t, port), await dial(t, port)];
    await echo(other, "a");
    await echo(client, "BEGIN");
    await see(field(page, "TCP connections"), "db 2 open");
    await page.getByRole("row", { name: /↑ 5 B ↓ 5 B/ }).click();
    await button(page, "Show this connection").click();
    await see(page, "1 of 2 requests");

    await button(page, "Add a fault for this service").click();
    await page.locator(".choice").first().waitFor();
    const offered = await page.locator(".choice b").allTextContents();
    assert.deepEqual([offered.length, offered.includes("Fail"), await field(page, "Route").count()], [10, false, 0]);
    await page.locator(".choice", { hasText: "Sends nothing" }).click();
    assert.equal(await field(page, "Method").count(), 0);
    await button(page, "Apply").click();
    await atVersion(page, 3);
    client.write("COMMIT");
    await see(field(page, "In progress"), "hang");
    await field(page, "TCP connections").locator("summary").click();
    await see(field(page, "TCP connections"), "Silenced");
  },

  async "services have a form, set-up help, and a banner for what a client does wrong"({ serve, open }) {
    const proxy = await serve(CONFIG, {}, { services: { users: "demo" } });
    const page = await open(proxy.dashboard);
    const [{ url }] = (await proxy.api("health")).services;
    await see(page.locator("header"), "Target none");
    await see(page, url);
    await new Promise((resolve) =>
      connect(proxy.port, "127.0.0.1").on("close", resolve).resume().end(
        "CONNECT pay.test:443 HTTP/1.1\r\nHost: pay.test\r\n\r\n",
      )
    );
    await see(page, "A client uses this port as an HTTP proxy");
    await button(page, "Hide").click();

    await page.getByRole("button", { name: /^Services/ }).click();
    await field(field(page, "Services 1"), "Name").fill("people");
    await see(field(page, "Problems"), "users");
    await field(field(page, "Services 1"), "Name").fill("users");
    await button(page, "Services: add a row").click();
    const added = field(page, "Services 2");
    await field(added, "Name").fill("pay");
    await button(page, "Apply").click();
    await see(added, "needs a target, a host or both");
    await field(added, "Host").fill("pay.test");
    await field(added, "Target").fill("demo");
    await button(page, "Apply").click();
    await atVersion(page, 3);
    assert.equal(await proxy.yaml(), CONFIG.replace("global:", "  pay: { host: pay.test, target: demo }\n$&"));
    const help = page.getByRole("dialog", { name: "How to reach pay" });
    await see(help, `curl -i --proxy ${proxy.url} --cacert chaos-edge-ca.pem https://pay.test/`);
    await see(help, `https_proxy=${proxy.url}`);
    await button(help, "Done").click();
    assert.match(await downloaded(page, "CA certificate"), /^-----BEGIN CERTIFICATE/);

    await openTab(page, "Lanes");
    await button(page, "New lane").click();
    await field(page, "Name").fill("mine");
    await field(page, "Starts with").selectOption({ index: 1 });
    await button(page, "Create").click();
    await atVersion(page, 1);
    await openTab(page, "Traffic");
    await see(page, `http://mine:x@127.0.0.1:${proxy.port}`);
    await see(page, "x-chaos-lane: mine");
  },
};
