// All browser tests are in one file, so that a parallel run starts one browser and not several.
import assert from "node:assert/strict";
import axe from "axe-core";
import { pageFlows } from "../real/page_flows.ts";
import { reportFlows } from "../sweep/page_flows.ts";
import { browserTests } from "./browser.ts";
import { connectionFlows } from "./connection_flows.ts";
import { inspectFlows } from "./inspect_flows.ts";
import { editingFlows } from "./editing_flows.ts";
import { fileFlows } from "./file_flows.ts";
import { helpFlows } from "./help_flows.ts";
import { laneFlows } from "./lane_flows.ts";
import { ruleFlows } from "./rule_flows.ts";
import { serviceFlows } from "./service_flows.ts";
import { truthFlows } from "./truth_flows.ts";
import { stubFlows } from "./stub_flows.ts";
import { tour } from "./tour.ts";
import { trafficFlows } from "./traffic_flows.ts";

/** Each width is audited in one theme, and so each theme once. */
const audit = (width, colorScheme) => async (world) => {
  const faults = [];
  await tour(world, { viewport: { width, height: 800 }, colorScheme }, async (page, state) => {
    if (!await page.evaluate("'axe' in globalThis")) await page.evaluate(axe.source);
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical") faults.push(`${state}: ${id}: ${nodes[0].html}`);
    }
    const spilling = await page.evaluate(() =>
      [...document.querySelectorAll("html, .page, .dialog-body, .details-body")]
        .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className || box.tagName)
    );
    faults.push(...spilling.map((box) => `${state}: ${box} scrolls sideways`));
  });
  assert.deepEqual(faults, []);
};

browserTests("the dashboard in a browser", {
  ...trafficFlows,
  ...inspectFlows,
  ...ruleFlows,
  ...editingFlows,
  ...fileFlows,
  ...laneFlows,
  ...serviceFlows,
  ...truthFlows,
  ...helpFlows,
  ...stubFlows,
  ...connectionFlows,
  ...pageFlows,
  ...reportFlows,
  "every state is accessible and fits: wide and light": audit(1280, "light"),
  "every state is accessible and fits: 390 px and dark": audit(390, "dark"),
});
