import { caddyCommand, denoCommand, nginxCommand, projectFile } from "./commands.ts";
import { type Dialect, DIALECTS } from "./rules.ts";

export interface Launch {
  port: number;
  target: string;
  /** A YAML file that holds the target, the port and the rules. */
  config: string;
}

export interface Contender {
  name: string;
  /** Absent where the load goes straight to the upstream. */
  command?(launch: Launch): string[];
  /** Absent where it takes no rules. */
  dialect?: Dialect;
  isRival?: boolean;
}

/** The contender that the targets are set for: the default listener on Deno. */
export const SUBJECT = "deno";

export const WORKERS = 2;

export function chaosEdge(name: string, runtime: "deno" | "bun", ...flags: string[]): Contender {
  const entry = runtime === "deno" ? denoCommand("src/main.ts") : ["bun", projectFile("src/main.ts")];
  return { name, dialect: DIALECTS.node, command: ({ config }) => [...entry, "--config", config, ...flags] };
}

export function rival(name: string, dialect: Dialect, template: string): Contender {
  const command = (launch: Launch): string[] => {
    const line = template.replace(/\{(config|port|target)\}/g, (_, key: keyof Launch) => `'${launch[key]}'`);
    return ["sh", "-c", `exec ${line}`];
  };
  return { name, command, dialect: template.includes("{config}") ? dialect : undefined, isRival: true };
}

function nginxProxy({ port, target }: Launch): string[] {
  const location = `location / {
    proxy_pass http://target; proxy_http_version 1.1; client_max_body_size 0;
    proxy_request_buffering off; proxy_max_temp_file_size 0;
    proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $wanted;
  }`;
  const http = `map $http_upgrade $wanted { default upgrade; "" ""; }
    upstream target { server ${new URL(target).host}; keepalive 128; keepalive_requests 100000000; }`;
  return nginxCommand(port, location, http);
}

export function caddyProxy({ port, target }: Launch, transport?: object, protocols?: string[]): string[] {
  return caddyCommand(
    port,
    { handler: "reverse_proxy", upstreams: [{ dial: new URL(target).host }], transport },
    protocols,
  );
}

export const STANDING: readonly Contender[] = [
  { name: "direct" },
  { name: "nginx", command: nginxProxy },
  { name: "caddy", command: caddyProxy },
  ...(["deno", "bun"] as const).flatMap((runtime) => [
    chaosEdge(runtime, runtime),
    chaosEdge(`${runtime}-edge`, runtime, "--listener", "edge"),
    chaosEdge(`${runtime}-workers`, runtime, "--workers", String(WORKERS)),
  ]),
];

export function isChaosEdge(name: string): boolean {
  return STANDING.some((contender) => contender.name === name && contender.dialect);
}
