import process from "node:process";

export default {
  webServer: { command: "node servers.mjs", port: 3000, env: { API_URL: "http://localhost:4000" } },
  use: { launchOptions: { executablePath: process.env.CHROMIUM } },
};
