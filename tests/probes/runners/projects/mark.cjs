const { appendFileSync, readFileSync } = require("node:fs");
const process = require("node:process");

/** Puts a line among the probe's events, which shows where in their order this code ran. */
exports.mark = (what) => {
  if (!process.env.CHAOS_PROBE) return;
  const { events } = JSON.parse(readFileSync(process.env.CHAOS_PROBE, "utf8"));
  const hint = require("node:os")[Symbol.for("chaos-edge.test")]?.getStore();
  appendFileSync(events, `${JSON.stringify({ type: "mark", what, hint })}\n`);
};

exports.sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

exports.breakDown = () => {
  throw new TypeError("no total", { cause: new RangeError("no price") });
};
