import { expect, test } from "@playwright/test";

for (const framework of ["react", "vue"]) {
  for (const screen of ["honest", "spinner", "blank", "uncaught", "fallback"]) {
    test.describe(framework, () => {
      test.beforeEach(({ page }) => page.goto(`/${framework}/${screen}`));

      test(screen, async ({ page }) => {
        // One test notices nothing, and one would wait for ever.
        if (screen === "blank") await page.waitForResponse(/\/api\/\w+\/blank/);
        else if (screen === "spinner") await page.getByText("Tea").click();
        else await expect(page.getByText("Tea")).toBeVisible();
      });
    });
  }
}
