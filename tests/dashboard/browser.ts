import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { delimiter, join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { parse } from "yaml";
import { startServer } from "../../src/mod.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome.exe"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
const HINT = "install Chromium or Chrome (on Debian: apt-get install chromium), or set CHROME_PATH";
const PATIENCE_MS = 30_000;

const executablePath = process.env.CHROME_PATH ||
  [...(process.env.PATH ?? "").split(delimiter).flatMap((dir) => NAMES.map((name) => join(dir, name))), MAC_CHROME]
    .find((path) => existsSync(path));

export const SHOP = `# The shop's chaos.
target: demo   # built in
seed: 7

routes:
  # Users are flaky.
  "GET /users/:id":
    - name: flaky users
      failNth: {n: 2, status: 503}   # every other one
    # A little lag.
    - name: slow users
      latency: 20
`;

export function launch() {
  assert.ok(executablePath, `no browser: ${HINT}`);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** One browser for all the flows, each a step with a fresh profile. A page's error or breach of policy fails it. */
export function browserTests(title, flows) {
  const ignore = !executablePath && process.env.CI !== "true";
  // Playwright keeps timers and pipes of its own beyond a test's end.
  const options = { ignore, sanitizeOps: false, sanitizeResources: false };
  Deno.test(ignore ? `${title} (to run it, ${HINT})` : title, options, async (t) => {
    await using browser = await launch();
    for (const [name, flow] of Object.entries(flows)) {
      // Deno's --filter cannot pick a step.
      if (!new RegExp(process.env.CHAOS_TEST_FLOWS ?? "").test(name)) continue;
      await t.step(name, async () => {
        await using stack = new AsyncDisposableStack();
        const errors = [];
        await flow({ stack, open: (url, view) => openPage(browser, stack, errors, url, view), serve: serveFor(stack) });
        assert.deepEqual(errors, []);
      });
    }
  });
}

/** With `socket: false` the page gets no WebSocket, so that its calls are requests, which `page.route` can catch. */
async function openPage(browser, stack, errors, url, { socket = true, ...view } = {}) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = stack.use(await browser.newContext({ viewport: { width: 1280, height: 800 }, permissions, ...view }));
  context.setDefaultTimeout(PATIENCE_MS);
  if (!socket) await context.routeWebSocket("**/socket", (route) => route.close());
  const page = await context.newPage();
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && errors.push(message.text()));
  await page.goto(url);
  return page;
}

/** Starts a proxy with `yaml` as its version 2, comments and all. */
function serveFor(stack) {
  return async (yaml = SHOP, options = {}, first = { target: "demo" }) => {
    const server = stack.use(await startServer({ ...first, port: options.port ?? 0 }, options));
    const proxy = { ...server, ...remote(server.url, server.controlUrl, options.token) };
    await proxy.reload(yaml);
    return proxy;
  };
}

/** What a test does to a proxy behind the dashboard's back. */
export function remote(url, controlUrl = url, token = undefined) {
  const api = async (route, init = {}) => {
    const headers = { "content-type": "application/yaml", ...token && { authorization: `Bearer ${token}` } };
    const response = await fetch(`${controlUrl}/_chaos/${route}`, { headers, ...init });
    const text = await response.text();
    assert.ok(response.ok, text);
    return text && JSON.parse(text);
  };
  return {
    api,
    dashboard: `${controlUrl}/_chaos/`,
    reload: (body) => api("reload", { method: "POST", body }),
    yaml: async () => (await api("config")).yaml,
    written: async () => parse((await api("config")).yaml),
    hit: (path, init) => hit(url, path, init),
  };
}

/** Gives the status, or 0 for a broken connection. Unlike `fetch`, it never retries, and leaves the path alone. */
function hit(url, path, { body, ...init } = {}) {
  return new Promise((resolve) => {
    request(url, { path, agent: false, ...init }, (response) => {
      response.on("error", () => resolve(0)).on("end", () => resolve(response.statusCode)).resume();
    }).on("error", () => resolve(0)).end(body);
  });
}

/** Tries again until `attempt` stops throwing. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + PATIENCE_MS;; await sleep(25)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const field = (within, label) => within.getByLabel(label, { exact: true });
export const see = (within, text) => within.getByText(text).first().waitFor();
export const rows = (page) => page.locator("[role=rowgroup] [role=row]");
export const hasRows = (page, n) => eventually(async () => assert.equal(await rows(page).count(), n));
export const atVersion = (page, n) => page.locator("header").getByText(`Version ${n}`, { exact: true }).waitFor();
export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

export function openTab(page, name) {
  return page.getByRole("navigation").getByRole("link", { name }).click();
}

export async function typeYaml(page, text) {
  await field(page, "Config as YAML").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return Deno.readTextFile(await download.path());
}
