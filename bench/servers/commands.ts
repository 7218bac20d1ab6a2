import { fileURLToPath } from "node:url";
import { fileLimit } from "../machine.ts";
import { scratchFile, scratchFolder } from "./scratch.ts";

export function projectFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function denoCommand(path: string): string[] {
  return [Deno.execPath(), "run", "-A", projectFile(path)];
}

/** nginx as a single process that writes nothing outside the temporary folder. `stream` needs Debian's libnginx-mod-stream. */
export function nginxCommand(port: number, server: string, http = "", stream = ""): string[] {
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${scratchFile(kind)};`);
  const config = `
    ${stream && "load_module /usr/lib/nginx/modules/ngx_stream_module.so;"}
    daemon off; master_process off; pid ${scratchFile("nginx.pid")}; error_log stderr;
    events { worker_connections ${Math.min(fileLimit(), 30_000)}; }
    ${stream && `stream { ${stream} }`}
    http {
      access_log off; keepalive_requests 100000000; ${folders.join(" ")}
      ${http}
      server { listen 127.0.0.1:${port} backlog=8192; ${server} }
    }`;
  return ["nginx", "-p", scratchFolder(), "-c", scratchFile("nginx.conf", config)];
}

export const H2C = ["h1", "h2", "h2c"];

/** Takes one handler for everything, or routes. */
export function caddyCommand(port: number, handling: object | object[], protocols?: string[]): string[] {
  const routes = Array.isArray(handling) ? handling : [{ handle: [handling] }];
  const server = { listen: [`127.0.0.1:${port}`], automatic_https: { disable: true }, routes, protocols };
  const config = { admin: { disabled: true }, apps: { http: { servers: { server } } } };
  return ["caddy", "run", "--config", scratchFile("caddy.json", JSON.stringify(config))];
}
