import process from "node:process";
import { test as base } from "@playwright/test";
import { connect } from "chaos-edge/client";

export const test = base.extend({
  lane: async ({ context }, use) => {
    const lane = await connect(process.env.CHAOS_CONTROL_URL).lane();
    await context.route(
      `${process.env.CHAOS_URL}/**`,
      (route) => route.fallback({ headers: { ...route.request().headers(), ...lane.headers } }),
    );
    await use(lane);
    await lane.assertVerdict({ strict: true }).finally(lane.delete);
  },
});
