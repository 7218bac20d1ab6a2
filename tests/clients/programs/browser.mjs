import process from "node:process";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  // The proxy and the first argument are the step that docs/clients.md gives.
  proxy: { server: process.env.HTTPS_PROXY, bypass: process.env.NO_PROXY },
  args: ["--ignore-certificate-errors", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const page = await browser.newPage();
await page.goto("https://shop.test/");
const get = () => page.evaluate(() => fetch("https://api.pay.test/chromium").then((response) => response.status));
console.log(`chromium ${await get()} ${await get()}`);
await browser.close();
