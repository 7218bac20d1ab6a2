const test = require("node:test");
const { mark } = require("./mark.cjs");

mark("other loaded");
test("stands alone", () => {});
