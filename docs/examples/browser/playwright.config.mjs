import process from "node:process";

export default {
  webServer: { command: "node servers.mjs", port: 3000, env: { API_URL: process.env.CHAOS_URL } },
  use: { serviceWorkers: "block", launchOptions: { executablePath: process.env.CHROMIUM } },
};
