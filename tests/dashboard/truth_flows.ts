// What the page says of traffic and of its own rules is what happens.
import assert from "node:assert/strict";
import { openSocket } from "../support/clients.ts";
import { startUpstream } from "../support/upstreams.ts";
import { atVersion, button, field, rows, see } from "./browser.ts";

const details = (page) => field(page, "Request details");
const row = (page, text) => rows(page).filter({ hasText: text });
const query = (name) => ({
  method: "POST",
  headers: { "content-type": "application/json" },
  body: `{"query":"query ${name} { a }"}`,
});

const withPay = (serve, rest = "") =>
  serve(`target: demo\nservices: { pay: demo }\n${rest}`, {}, { target: "demo", services: { pay: "demo" } });

async function payOf(proxy) {
  const [{ url }] = (await proxy.api("health")).services;
  return async (path, init) => {
    const response = await fetch(url + path, init);
    await response.text();
    return response.status;
  };
}

export const truthFlows = {
  async "a WebSocket that is killed is an error, and one that is silenced says so"({ stack, serve, open }) {
    const up = await startUpstream(stack);
    const routes = { "/mute": [{ websocket: { delayMs: 1, silenceAfter: 1 } }] };
    const proxy = await serve(JSON.stringify({ target: up.url, routes }));
    const page = await open(proxy.dashboard);
    for (const how of ["destroy", "resetAndDestroy"]) {
      await openSocket(stack, `${proxy.url}/${how}`);
      await row(page, `/${how}`).click();
      await see(details(page), "The socket is open");
      up.peers.at(-1)._socket[how]();
      await see(details(page), "A real error: the upstream ended the connection with no close frame");
    }
    const socket = await openSocket(stack, `${proxy.url}/mute`);
    await see(field(page, "In progress"), "Streaming");
    socket.send("one");
    await see(field(page, "In progress"), "Silenced");
    await row(page, /\/mute/).filter({ hasText: "Injected" }).click();
    await see(details(page), "a rule has stopped the messages of this WebSocket");
  },

  async "a fault added from a row keeps to its service and operation"({ serve, open }) {
    const proxy = await withPay(serve);
    const pay = await payOf(proxy);
    await pay("/orders", query("Pay"));
    const page = await open(proxy.dashboard);
    await rows(page).click();
    await button(page, "Add a fault for this route").click();
    await page.getByRole("button", { name: /^Fail / }).first().click();
    const offered = await field(page, "Service").evaluate(({ list }) => [...list.options].map(({ value }) => value));
    assert.deepEqual(offered, ["target", "pay"]);
    await button(page, "Apply").click();
    await atVersion(page, 3);
    assert.deepEqual((await proxy.written()).routes["POST /orders"][0].when, { service: "pay", operation: "Pay" });
    assert.deepEqual([await pay("/orders", query("List")), await proxy.hit("/orders", query("Pay"))], [201, 201]);
  },

  async "a breakpoint pauses before any rule that answers, and only its own addressee"({ serve, open }) {
    const proxy = await withPay(
      serve,
      'global: [{ when: { method: GET }, fail: { status: 418 } }]\nroutes: { "/*": [fail] }',
    );
    await proxy.hit("/users/1");
    const page = await open(proxy.dashboard);
    await rows(page).click();
    await button(page, "Pause requests like this").click();
    await atVersion(page, 3);
    assert.deepEqual([await (await payOf(proxy))("/users/2"), await proxy.hit("/users")], [418, 418]);
    const call = proxy.hit("/users/2");
    await button(field(page, "In progress"), "Go on").click();
    assert.equal(await call, 418);
  },

  async "a service's name is not taken twice, and a new name tells which lanes it stops"({ serve, open }) {
    const proxy = await withPay(serve);
    await proxy.api("lanes/mine", {
      method: "PUT",
      body: "global: [{ when: { service: pay }, fail: { status: 500 } }]",
    });
    const page = await open(proxy.dashboard);
    await page.getByRole("button", { name: /^Services/ }).click();
    await button(page, "Services: add a row").click();
    await field(field(page, "Services 2"), "Name").fill("pay");
    await field(field(page, "Services 2"), "Target").fill("demo");
    await field(field(page, "Services 2"), "Host").fill("pay.test");
    await button(page, "Apply").click();
    await field(page, "Services 1").locator("input:focus").waitFor();
    assert.equal((await proxy.api("config")).version, 2);

    await button(page, "Services: remove row 2").click();
    await field(page, "Name").fill("billing");
    await see(page.getByRole("dialog"), /in the lane mine, global\[0\].when.service never holds/i);
    await button(page, "Apply").click();
    await see(page, "cannot fire. See the lane mine");
    await page.goto(`${proxy.dashboard}#rules?lane=mine`);
    await see(page, "This lane has rules that cannot fire");
  },
};
