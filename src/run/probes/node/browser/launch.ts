// Takes each Chromium that Playwright starts.
import type { ChildProcess } from "node:child_process";
import { plan } from "../channel.ts";
import { guarded, wrap } from "../guard.ts";
import { DevTools } from "./devtools.ts";
import { followPageCalls } from "./page_calls.ts";
import { followPages } from "./pages.ts";
import { Scripts } from "./scripts.ts";
import { socksServer } from "./socks.ts";
import { isOwnProxy, Targets } from "./targets.ts";
import { noteIfBrowser } from "./unseen.ts";

type Spawner = ChildProcess & { spawn(options: { args?: string[] }): unknown };

const OWN_WAY = /^--(proxy-server|proxy-pac-url|host-resolver-rules|host-rules)=/;
const TRUSTED_KEYS = "--ignore-certificate-errors-spki-list=";

export function hookBrowsers(): void {
  const children: typeof import("node:child_process") = require("node:child_process");
  wrap(
    children.ChildProcess.prototype as Spawner,
    "spawn",
    (spawn) =>
      function (this: Spawner, options: { args?: string[] }) {
        const { args = [] } = options;
        if (!args.includes("--remote-debugging-pipe")) {
          noteIfBrowser(args);
          return spawn.call(this, options);
        }
        const obstacle = obstacleIn(args);
        const result = spawn.call(this, { ...options, args: [...args, ...addedTo(args, obstacle)] });
        if (this.pid !== undefined) guarded(() => follow(new DevTools(this), obstacle));
        return result;
      },
  );
}

/** Why a browser's connections are left alone, as a phrase for the user. */
function obstacleIn(args: readonly string[]): string | undefined {
  if (!args.includes("--no-startup-window")) return "its browser has a persistent context";
  return args.some((arg) => OWN_WAY.test(arg) && !isOwnProxy(arg.replace(OWN_WAY, "")))
    ? "its browser has a proxy or host rules of its own"
    : undefined;
}

/** Chromium's own traffic, such as its look for updates, would follow the proxy variables and pass for the tests'. */
function addedTo(args: readonly string[], obstacle: string | undefined): string[] {
  const own = args.findLast((arg) => arg.startsWith(TRUSTED_KEYS));
  return [
    ...plan!.keyHash ? [`${own ? `${own},` : TRUSTED_KEYS}${plan!.keyHash}`] : [],
    ...obstacle ? [] : ["--no-proxy-server"],
  ];
}

function follow(devtools: DevTools, obstacle: string | undefined): void {
  const targets = new Targets(devtools, obstacle);
  devtools.edit("Target.createBrowserContext", async (message) => {
    if (obstacle) return;
    const params = message.params ??= {};
    if (params.proxyServer && !isOwnProxy(params.proxyServer)) {
      const why = "its browser has a proxy of its own";
      return devtools.onReply(message, (result) => targets.obstacles.set(result?.browserContextId, why));
    }
    Object.assign(params, { proxyServer: await socksServer(), proxyBypassList: "<-loopback>" });
  });
  const scripts = new Scripts(devtools);
  followPageCalls(devtools, targets, scripts);
  followPages(devtools, targets, scripts);
}
