import { expect, test } from "@playwright/test";

test("the users appear", async ({ page }) => {
  await page.goto("/");
  await expect(page.getByRole("status")).toHaveText("Ada, Grace");
});
