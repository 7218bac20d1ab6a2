// A browser's pages, and the frames and workers that have sessions of their own.
import { plan } from "../channel.ts";
import { hostIn, isLoopback } from "../named_hosts.ts";
import type { DevTools, Params } from "./devtools.ts";

export interface Target {
  sessionId: string;
  targetId: string;
  browserContextId: string;
  /** The page that it is, or is a part of. A service worker has none. */
  page?: Target;
}

/** Whether a URL leads to chaos-edge's main port. */
export function isOwnProxy(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const parsed = new URL(url);
  return parsed.port === new URL(plan!.proxyUrl).port && isLoopback(hostIn(parsed));
}

export class Targets {
  /** By context: why its connections are left alone. */
  readonly obstacles = new Map<string, string>();
  readonly #all = new Map<string, Target>();
  readonly #obstacle?: string;

  /** `obstacle` holds for the whole browser. */
  constructor(devtools: DevTools, obstacle: string | undefined) {
    this.#obstacle = obstacle;
    devtools.on("Target.attachedToTarget", ({ sessionId, targetInfo, waitingForDebugger }: Params, parent) => {
      const { targetId, browserContextId, type } = targetInfo;
      // A second session on a target is a test's own.
      if (!waitingForDebugger && [...this.#all.values()].some((known) => known.targetId === targetId)) return;
      const target: Target = { sessionId, targetId, browserContextId };
      target.page = type === "page" ? target : this.#all.get(parent)?.page;
      this.#all.set(sessionId, target);
      // It waits for Playwright, whose commands come after these.
      devtools.send("Debugger.enable", { maxScriptsCacheSize: 0 }, sessionId);
      devtools.send("Debugger.setBreakpointsActive", { active: false }, sessionId);
      devtools.send("Debugger.setAsyncCallStackDepth", { maxDepth: 16 }, sessionId);
      if (type === "service_worker") devtools.send("Network.enable", {}, sessionId);
    });
    devtools.on("Debugger.paused", (_, sessionId) => {
      if (!devtools.isDebugging(sessionId)) devtools.send("Debugger.resume", {}, sessionId);
    });
    devtools.on("Target.detachedFromTarget", ({ sessionId }) => this.#all.delete(sessionId));
  }

  of(sessionId: string): Target | undefined {
    return this.#all.get(sessionId);
  }

  obstacleFor(target: Target | undefined): string | undefined {
    return this.#obstacle ?? (target && this.obstacles.get(target.browserContextId));
  }
}
