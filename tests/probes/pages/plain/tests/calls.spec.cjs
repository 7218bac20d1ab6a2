const process = require("node:process");
const { expect, test } = require("@playwright/test");

const call = (page, ...args) => page.evaluate((args) => call(...args), args);

test.beforeEach(({ page }) => page.goto("/"));

test("is sent as it is", async ({ page }) => {
  expect(await call(page, "/users?all")).toBe("200 ok");
  expect(await call(page, `${process.env.OTHER}/users`, { method: "PUT", body: "{}" })).toBe("200 ok");
});

test("meets a lost answer", async ({ page }) => {
  // Its document's connection is used again, and on such a one Chromium would repeat the write.
  expect(await call(page, "/orders", { method: "POST", body: "{}" })).toBe("TypeError");
  expect(await call(page, "/orders", { method: "POST", body: "{}" })).toBe("200 ok");
});

test("has the URL of a document", async ({ page }) => {
  expect(await call(page, "/")).toBe("503 down");
  await page.reload();
  expect(await page.evaluate(() => fetch("/").then(({ status }) => status))).toBe(503);
});

test("goes over TLS", async ({ page }) => {
  await page.evaluate(() => navigator.sendBeacon("https://unnamed.test/seen"));
  expect(await call(page, "https://pay.test/charges")).toBe("503 down");
  expect(await call(page, "https://pay.test/charges")).toBe("200 ok");
  expect(await call(page, "https://unnamed.test/charges", { method: "POST" })).not.toMatch(/^2/);
});

test("is mocked", async ({ page }) => {
  await page.route("https://mocked.test/once", (route) => route.fulfill({ body: "mocked" }), { times: 1 });
  await page.route("**/always", (route) => route.fulfill({ status: 201, body: "mocked" }));
  await page.route("**/refused", (route) => route.fulfill({ status: 403, body: "no" }));
  await page.route("**/aborted", (route) => route.abort());
  expect(await call(page, "https://mocked.test/once")).toBe("503 down");
  expect(await call(page, "https://mocked.test/once")).toBe("200 mocked");
  expect(await call(page, "/always", { method: "POST", body: "{}" })).toBe("201 mocked");
  expect([await call(page, "/refused"), await call(page, "/aborted")]).toEqual(["403 no", "TypeError"]);
  await page.evaluate("listen()");
});

test("has a proxy", async ({ browser }) => {
  for (const [server, answer] of [[process.env.CHAOS_URL, "503 down"], [process.env.SITE, "200 ok"]]) {
    const page = await browser.newPage({ proxy: { server } });
    await page.goto("/");
    expect(await call(page, "/proxied")).toBe(answer);
    await page.close();
  }
});

test("comes from a popup, a worker or a blocked page", async ({ page }) => {
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate("void open('/')")]);
  await popup.waitForLoadState();
  expect(await call(popup, "/elsewhere")).toBe("503 down");
  expect([await page.evaluate("inWorker()"), await page.evaluate("blocking()")]).toEqual([503, 503]);
  expect(await page.evaluate("throughServiceWorker()")).toEqual(["200 cached", "503 down"]);
});

test("is half hidden", async ({ page }) => {
  await page.setContent(`
    <p style="position: fixed; top: 0">Behind a drawer <progress></progress></p>
    <p style="position: fixed; top: 200px">Behind a backdrop</p>
    <p hidden>Hidden</p><p style="opacity: 0">Faded</p><p style="position: fixed; top: 300px">Loading failed</p>
    <div style="position: fixed; inset: 0; background: #0008"></div>
    <div style="position: fixed; inset: 0; height: 100px; background: white"></div>`);
});

test("has a timeout", async ({ page }) => {
  await page.evaluate(() => void call("/slow", { signal: AbortSignal.timeout(100_000) }));
  await page.getByText("200 ok").click();
});
