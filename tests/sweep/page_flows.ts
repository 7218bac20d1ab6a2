// The sweep's report in a browser. The dashboard's browser runs these.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import axe from "axe-core";
import { button, see } from "../dashboard/browser.ts";
import { launch, MAIN } from "../support/processes.ts";

export const reportFlows = {
  async "a sweep's report opens its cells, shows output as text, and is accessible in light and dark"({ stack, open }) {
    const dir = stack.adopt(mkdtempSync(`${tmpdir()}/chaos-edge-test-`), (path) => rmSync(path, { recursive: true }));
    const source = `console.log("<img src=x>"); Deno.exit(+!(await fetch(Deno.env.get("CHAOS_URL") + "/users")).ok)`;
    const args = [
      "sweep",
      "--strict",
      "--faults",
      "error,outage",
      "--",
      Deno.execPath(),
      "eval",
      "--no-config",
      source,
    ];
    assert.equal((await launch(stack, [...MAIN, ...args], { cwd: dir }).exited).code, 4);
    for (const [colorScheme, width] of [["light", 1280], ["dark", 390]]) {
      const page = await open(`file://${dir}/chaos-report/index.html`, {
        colorScheme,
        viewport: { width, height: 800 },
      });
      const edges = await page.locator("td button").evaluateAll((all) =>
        all.map((one) => one.getBoundingClientRect().right)
      );
      assert.deepEqual(edges.map((right) => right < width), [true, true]);
      await button(page, "failed").last().click();
      const details = page.locator(":popover-open");
      for (const text of ["No retry gets past a fault that lasts", "<img src=x>", "run --config"]) {
        await see(details, text);
      }
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
      assert.deepEqual(violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id }) => id), []);
      await button(details, "Close").click();
      assert.deepEqual([await details.count(), await page.locator("img").count()], [0, 0]);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
    }
  },
};
