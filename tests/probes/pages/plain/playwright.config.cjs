const process = require("node:process");

module.exports = {
  workers: 1,
  use: { baseURL: process.env.SITE, launchOptions: { executablePath: process.env.CHROMIUM, args: ["--headless"] } },
};
