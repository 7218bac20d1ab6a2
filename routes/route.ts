import type { Context } from "hono";
import * as z from "zod";
import type { Instance } from "../src/instance.ts";
import type { Bindings, Handler } from "../src/net/listeners/link.ts";

export interface Env {
  Bindings: Bindings;
  Variables: {
    /** Where this client should send its traffic. */
    proxyUrl: string;
    /** Whether it may use every control route, and not just the open ones. */
    isTrusted: boolean;
    /** Serves the control routes, guards included, and nothing else. */
    control: Handler;
  };
}

export type Ctx = Context<Env>;

/** A control route, declared once: the router, the OpenAPI document and the docs are all made from this. */
export interface Route<Query extends z.ZodObject = z.ZodObject> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** Under `/_chaos`, with parameters as `{name}`. */
  path: string;
  /** A path outside `/_chaos` that the app leads here. */
  alias?: string;
  summary: string;
  params?: Record<string, z.ZodType>;
  /** Any other parameter is refused, unless the schema is loose. */
  query?: Query;
  /** The schema of the config that it takes. */
  takes?: "Config" | "LaneConfig";
  /** The schema of any other JSON that it takes. */
  body?: z.ZodType;
  /** By media type, with the schema of each that has one; nothing for a 204. */
  gives?: Record<string, z.ZodType | null>;
  /** Whether it answers 101, and goes on as a WebSocket. */
  upgrades?: boolean;
  /** Whether it changes rules, and so obeys `If-Match`. */
  changes?: boolean;
  handle(c: Ctx, instance: Instance, query: z.output<Query>): Response | Promise<Response>;
}

/** Gives a route's handler the type of its query. */
export function route<Query extends z.ZodObject>(definition: Route<Query>): Route {
  return definition;
}

/** A JSON body; without a schema, a document in a format that is defined elsewhere. */
export function json(schema: z.ZodType = z.record(z.string(), z.unknown())): Route["gives"] {
  return { "application/json": schema };
}
