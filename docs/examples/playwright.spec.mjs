import process from "node:process";
import { expect, test as base } from "@playwright/test";
import { connect } from "chaos-edge/client";

// Each test's browser gets a lane of its own, by cookie, and is graded when the test ends.
const test = base.extend({
  lane: async ({ context }, use) => {
    const lane = await connect(process.env.CHAOS_URL).lane();
    await context.addCookies([{ name: "chaos-lane", value: lane.id, url: process.env.CHAOS_URL }]);
    await use(lane);
    await lane.assertVerdict();
    await lane.delete();
  },
});

test.use({ baseURL: process.env.CHAOS_URL, launchOptions: { executablePath: process.env.CHROMIUM } });

test("the page comes back after an outage", async ({ page, lane }) => {
  await lane.reload({ routes: { "GET /users": [{ failFirstN: { n: 1, body: "Try again" } }] } });
  await page.goto("/users");
  await expect(page.locator("body")).toContainText("Try again");
  await page.reload();
  await expect(page.locator("body")).toContainText("Lisbon");
});
