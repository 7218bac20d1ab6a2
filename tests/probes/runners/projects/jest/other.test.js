const { mark } = require("./mark.cjs");

mark("other loaded");
it("stands alone", () => {});
