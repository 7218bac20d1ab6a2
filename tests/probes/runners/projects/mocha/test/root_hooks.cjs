const { mark } = require("../mark.cjs");

before(() => mark("root hook"));
