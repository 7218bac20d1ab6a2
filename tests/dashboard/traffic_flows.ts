import assert from "node:assert/strict";
import {
  atVersion,
  button,
  clipboard,
  downloaded,
  eventually,
  field,
  hasRows,
  openTab,
  rows,
  see,
  SHOP,
} from "./browser.ts";

export const trafficFlows = {
  async "it loads only its own files, helps with no traffic, and sends a request"({ serve, open }) {
    const proxy = await serve();
    const page = await open(proxy.dashboard);
    await see(page, `curl -i ${proxy.url}/users/1`);
    const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    assert.deepEqual(loaded.filter((url) => !url.startsWith(proxy.dashboard) || url.endsWith("editor.js")), []);
    await button(page, "Send a test request").click();
    await hasRows(page, 1);
    assert.match(await rows(page).innerText(), /GET\s+\/users\/1\s+200.*latency/s);
  },

  async "the table filters, pauses, exports and clears; the charts count and mark versions"({ serve, open }) {
    const proxy = await serve();
    for (const path of ["/users/1", "/users/2", "/missing"]) await proxy.hit(path);
    const page = await open(proxy.dashboard);
    await hasRows(page, 3);
    assert.match(await rows(page).nth(1).textContent(), /503, Injected/);
    assert.match(await rows(page).nth(2).textContent(), /404, Real error/);

    const charts = field(page, "Charts");
    await field(page, "Time span").selectOption("5");
    for (const text of ["Disturbed 1", "Injected 1", "Real error 1", /p99 [\d.]+ m?s/]) await see(charts, text);
    await proxy.reload(SHOP.replace("seed: 7", "seed: 99"));
    await see(charts, "v3");
    await atVersion(page, 3);
    await see(page.locator("header"), "Seed 99");

    await field(page, "Filter").fill("users -status:5xx");
    await see(page, "1 of 3 requests");
    await field(page, "Show").selectOption("real");
    await button(page, "Show all requests").click();
    await button(page, "Pause").click();
    await proxy.hit("/users");
    await see(page, "Paused, with 1 new");
    await hasRows(page, 3);
    await button(page, "Resume").click();
    await hasRows(page, 4);

    assert.equal(JSON.parse(await downloaded(page, "Export HAR")).log.entries.length, 4);
    await button(page, "Clear").click();
    await see(page, "No traffic yet");
    assert.deepEqual((await proxy.api("journal")).entries, []);
  },

  async "a row opens as text, copies as curl and leads to a new fault"({ serve, open }) {
    const markup = "<img src=x>";
    const proxy = await serve(SHOP.replace("slow users", markup));
    await proxy.hit("/users/1?q=<b>", { headers: { "x-note": `${markup}'` } });
    const page = await open(proxy.dashboard);
    await rows(page).click();
    const details = field(page, "Request details");
    for (const text of ["/users/1?q=<b>", `${markup}'`, /Injected\s*\d+ ms/, /Upstream\s*[\d.]+ ms/]) {
      await see(details, text);
    }
    assert.equal(await page.locator("img, .row b").count(), 0);
    await button(page, "Copy as curl").click();
    await see(page, "Copied as curl");
    assert.equal(await clipboard(page), `curl -i '${proxy.url}/users/1?q=<b>' \\\n  -H 'x-note: ${markup}'\\'''`);

    await button(page, "Add a fault for this route").click();
    assert.equal(await field(page, "Route").inputValue(), "GET /users/:id");
    await page.getByRole("button", { name: /^Fail Answers/ }).click();
    await field(page, "Status").fill("418");
    await button(page, "Apply").click();
    await atVersion(page, 3);
    assert.equal(await proxy.hit("/users/1"), 418);
    await button(details, markup).click();
    await page.locator(".rule-card:focus", { hasText: markup }).waitFor();
  },

  async "10,000 rows are few elements, and the table follows only while at its end"({ serve, open }) {
    const proxy = await serve("target: demo\n");
    const send = (path) => fetch(proxy.url + path).then((response) => response.arrayBuffer());
    await Promise.all(Array.from({ length: 20 }, async () => {
      for (let i = 0; i < 500; i++) await send("/users/1");
    }));
    const page = await open(proxy.dashboard);
    await see(page, "10,000 requests");
    await send("/followed");
    await see(page, "/followed");
    assert.ok(await rows(page).count() < 50);

    const top = () => rows(page).first().getAttribute("id");
    await page.getByRole("grid").evaluate((grid) => grid.scrollTop = 150_000);
    await button(page, "Follow the newest").waitFor();
    const held = await top();
    for (let i = 0; i < 30; i++) await send("/unfollowed");
    await see(page, "the newest of 10,031");
    assert.equal(await top(), held);
    await button(page, "Follow the newest").click();
    await see(page, "/unfollowed");
  },

  async "the other theme can be chosen, and is remembered"({ serve, open }) {
    const page = await open((await serve()).dashboard, { colorScheme: "light" });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await button(page, "Switch between light and dark").click();
    await page.reload();
    await see(page, "No traffic yet");
    assert.notEqual(await background(), light);
  },

  async "Clear arms a rule again, the Test button is not judged, and the settings waive a finding"({ serve, open }) {
    const yaml = "target: demo\nglobal: [{ when: { first: 1 }, fail: { phase: response } }]";
    const proxy = await serve(yaml, { controlPort: 0 });
    const payTwice =
      async () => [await proxy.hit("/orders", { method: "POST" }), await proxy.hit("/orders", { method: "POST" })];
    const page = await open(proxy.dashboard);
    await field(page, "Method").selectOption("POST");
    await field(page, "Path").fill("/orders");
    for (const n of [1, 2]) {
      await button(page, "Send a test request").click();
      await hasRows(page, n);
    }
    assert.deepEqual((await proxy.api("verdict")).findings, []);
    await button(page, "Clear").click();
    await see(page, "No traffic yet");
    assert.deepEqual(await payTwice(), [503, 201]);

    await openTab(page, "Verdict");
    await see(page, "Make one idempotency key");
    await button(page, "Settings").click();
    await button(page, "Ignore: add a row").click();
    await field(page, "Route").fill("orders");
    await see(page, "PATH starts with /");
    await field(page, "Route").fill("POST /orders");
    await button(page, "Apply").click();
    await see(page, "No findings");
    assert.deepEqual((await proxy.written()).verdict, { ignore: [{ route: "POST /orders" }] });
  },

  async "the verdict links to its requests"({ serve, open }) {
    const proxy = await serve(
      "target: demo\nglobal: [{ when: { method: POST, first: 1 }, dropConnection: { phase: response } }]",
    );
    const page = await open(`${proxy.dashboard}#verdict`);
    await see(page, "No traffic to judge yet");
    await proxy.hit("/users");
    for (let i = 0; i < 2; i++) await proxy.hit("/orders", { method: "POST", body: "{}" });
    await see(page, "A write was carried out twice");
    assert.match(await downloaded(page, "JUnit XML"), /duplicate-write/);
    await button(page, "Show the 2 requests").click();
    await see(page, "2 of 3 requests");
    await see(page, "a rule broke the connection. The upstream did get the request.");
  },

  async "the keyboard alone opens a request, adds a rule and moves it"({ serve, open }) {
    const proxy = await serve();
    await proxy.hit("/users/1");
    await proxy.hit("/users/2");
    const page = await open(proxy.dashboard);
    const { keyboard } = page;
    const hasFocus = (control) => control.evaluate((element) => element === document.activeElement);
    const tabTo = async (control, key = "Tab") => {
      for (let i = 0; !await hasFocus(control); i++) {
        assert.ok(i < 60, `${key} never reached ${control}`);
        await keyboard.press(key);
      }
    };
    await tabTo(page.getByRole("grid"));
    await keyboard.press("End");
    await see(page, "GET /users/2");
    await keyboard.press("ArrowUp");
    await see(page, "GET /users/1");
    await tabTo(button(page, "Add a fault for this route"));
    await keyboard.press("Enter");
    await eventually(async () => assert.ok(await hasFocus(field(page, "Find a fault"))));
    await keyboard.type("hang\n");
    await eventually(async () => assert.ok(await hasFocus(field(page, "Time"))));
    await keyboard.type("2s\n");
    await atVersion(page, 3);
    await eventually(async () => assert.ok(await hasFocus(button(page, "Add a fault for this route"))));
    await keyboard.press("Escape");
    await field(page, "Request details").waitFor({ state: "detached" });

    await tabTo(page.getByRole("link", { name: "Rules" }), "Shift+Tab");
    await keyboard.press("Enter");
    const up = button(page, "Move Hang up");
    await tabTo(up);
    for (const version of [4, 5]) {
      await keyboard.press("Enter");
      await see(page, `This is version ${version}`);
      await eventually(async () => assert.ok(await hasFocus(up)));
    }
    assert.deepEqual((await proxy.written()).routes["GET /users/:id"][0], { hang: { ms: "2s" } });
  },
};
