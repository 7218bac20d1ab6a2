import process from "node:process";

const url = `http://127.0.0.1:${process.env.PORT}`;

export default {
  testDir: "tests",
  fullyParallel: true,
  workers: 2,
  webServer: { command: "node node_modules/vite/bin/vite.js", url },
  use: { baseURL: url, viewport: { width: 800, height: 400 }, launchOptions: { executablePath: process.env.CHROMIUM } },
};
