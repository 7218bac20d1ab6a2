import * as z from "zod";
import { TARGET } from "../conditions/service.ts";
import { hostPattern } from "../schema/host_pattern.ts";
import { show } from "../schema/issue.ts";
import { httpUrl, refuse, whole } from "../schema/values.ts";
import { answerKeys, hasAnswers } from "./answer_keys.ts";
import { upstreamSchema } from "./upstream_schema.ts";
import { isTcpUrl } from "../../base/shared/tcp_url.ts";

const MAX_SERVICES = 200;

/** Wide enough for a host pattern, after which `--intercept` names its service. */
const NAME = /^[\w*[][\w.*:[\]-]{0,259}$/;

const VARIABLE = "expected the name of an environment variable, such as USERS_URL";

const NEEDED = /^(PATH|(https?|grpc|no)_proxy|CHAOS_(CONTROL_URL|TOKEN))$/i;

const service = z.object({
  target: httpUrl({ allowDemo: true, allowTcp: true }).optional()
    .describe(
      "Where its requests go; with a scheme such as `tcp://` or `redis://`, its bytes. Beside a `host` it is a " +
        "stand-in; leave it out to reach the real host",
    ),
  host: hostPattern().optional()
    .describe("Intercepts this host, so that the app keeps its URL. `*` is a wildcard, and a port may follow"),
  port: whole(0, 65535).optional().describe("With no `host`, the port of its own. By default a free one"),
  env: z.string(VARIABLE).regex(/^[A-Za-z_]\w*$/, VARIABLE)
    .refine((name) => !NEEDED.test(name), "expected a variable that the command does not need for itself").optional()
    .describe("With no `host`, the variable in which `run` and `sweep` give its URL. By default `CHAOS_URL_<NAME>`"),
  upstream: upstreamSchema.optional().describe("How it is called, in place of the top-level `upstream`"),
  ...answerKeys,
}, "expected a map with a target or a host").superRefine(({ target, host, port, env, upstream, ...rest }, ctx) => {
  if (isTcpUrl(target)) {
    const given = Object.entries({ host, upstream, ...rest }).filter(([, value]) => value !== undefined);
    return given.forEach(([key]) =>
      refuse(ctx, key, `${key} needs HTTP, and a TCP service has only target, port and env`)
    );
  }
  if (host === undefined) {
    if (target === undefined && !hasAnswers(rest)) {
      refuse(ctx, undefined, "a service needs a target, a host or both, or else stubs or replay");
    }
    return;
  }
  if (port !== undefined) refuse(ctx, "port", "a service with a host has no port of its own; write it after the host");
  if (env !== undefined) refuse(ctx, "env", "a service with a host keeps its URL, so there is none to hand over");
  if (upstream?.rewriteUrls) refuse(ctx, "upstream", "a service with a host keeps its URLs, so leave out rewriteUrls");
}).meta({ "x-shorthand": "target" });

export type ServiceOptions = z.output<typeof service>;
export type ServicesOptions = Record<string, ServiceOptions>;

export const servicesSchema = z.record(
  z.string().regex(NAME, "expected a service's name: letters, digits, _, - and ., with no space")
    .refine((name) => name !== TARGET, "in when.service this name means the top-level target, so choose another"),
  service,
  "expected a map from names to services, such as payments: { host: api.pay.example }",
).superRefine((services, ctx) => {
  if (Object.keys(services).length > MAX_SERVICES) refuse(ctx, undefined, `expected ${MAX_SERVICES} services at most`);
  const owners = new Map<string, string>();
  for (const [name, options] of Object.entries(services)) {
    const { host, port } = options;
    for (const [key, value] of Object.entries(host ? { host } : { port, env: variableOf(name, options) })) {
      const owner = owners.get(`${key} ${value}`);
      const message = `the service ${show(owner)} already has the ${key} ${value}`;
      if (owner !== undefined) ctx.addIssue({ code: "custom", path: [name, key], message });
      else if (value) owners.set(`${key} ${value}`, name);
    }
  }
});

/** The environment variable that holds the URL of a service with a port of its own. */
export function variableOf(name: string, { env }: ServiceOptions): string {
  return env ?? `CHAOS_URL_${name.toUpperCase().replace(/\W/g, "_")}`;
}
