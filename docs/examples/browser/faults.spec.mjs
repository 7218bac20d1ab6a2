import { expect } from "@playwright/test";
import { test } from "./lane.mjs";

test("the users appear after one failure", async ({ page, lane }) => {
  await lane.reload({ routes: { "GET /users": [{ when: { first: 1 }, fail: { status: 503 } }] } });
  await page.goto("/");
  await expect(page.getByRole("status")).toHaveText("Ada, Grace");
});
