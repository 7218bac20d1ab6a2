import { spawnSync } from "node:child_process";
import { cpus, release, totalmem } from "node:os";

const PACKAGES = {
  wrk: "the Debian package wrk",
  hey: "the Debian package hey",
  h2load: "the Debian package nghttp2-client",
  nginx: "the Debian package nginx-light",
  caddy: "the Debian package caddy",
  "redis-server": "the Debian package redis-server",
  mitmdump: "the PyPI package mitmproxy",
  taskset: "the Debian package util-linux",
  bun: "the npm package bun (Debian has none), or leave it out with --contenders",
};

export type Tool = keyof typeof PACKAGES;

/** One line for each tool that is not on the PATH, with what to install. */
export function missingTools(tools: readonly Tool[]): string[] {
  return [...new Set(tools)].filter((tool) => output("sh", "-c", `command -v ${tool}`) === "")
    .map((tool) => `${tool} is not on the PATH; install ${PACKAGES[tool]}`);
}

export function describeMachine(): Record<string, string> {
  const version = (tool: Tool, flag: string): string => output(tool, flag).match(/\d+\.\d+\.\d+/)?.[0] ?? "absent";
  return {
    Hardware: `${allowedCores().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
    System: `Linux ${release()}, ${fileLimit()} open files a process`,
    Versions: `Deno ${Deno.version.deno}, Bun ${version("bun", "--version")}, nginx ${version("nginx", "-v")}, ` +
      `Caddy ${version("caddy", "version")}, wrk ${version("wrk", "-v")}`,
  };
}

/** The cores to pin to: the last for the proxy, and the others for the load and the upstream. */
export function coresFor(role: "proxy" | "load"): string {
  const cores = allowedCores();
  return (role === "proxy" || cores.length === 1 ? cores.slice(-1) : cores.slice(0, -1)).join(",");
}

export function fileLimit(): number {
  return Number(Deno.readTextFileSync("/proc/self/limits").match(/Max open files\s+(\d+)/)![1]);
}

/** How many sockets one process can hold through a proxy, which needs two files for each. */
export function socketLimit(): number {
  return Math.floor(fileLimit() * 0.45);
}

export function ephemeralPorts(): number {
  const [first, last] = Deno.readTextFileSync("/proc/sys/net/ipv4/ip_local_port_range").split(/\s+/).map(Number);
  return last - first + 1;
}

function allowedCores(): number[] {
  const list = Deno.readTextFileSync("/proc/self/status").match(/Cpus_allowed_list:\s*(\S+)/)![1];
  return list.split(",").flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

function output(command: string, ...args: string[]): string {
  const { stdout, stderr } = spawnSync(command, args, { encoding: "utf8" });
  return `${stdout ?? ""}${stderr ?? ""}`.trim();
}
