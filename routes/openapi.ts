import { STATUS_CODES } from "node:http";
import * as z from "zod";
import * as api from "../src/api.ts";
import { editorJsonSchema, plainJsonSchema } from "../src/config/json_schema.ts";
import { schemas } from "../src/config/schema.ts";
import { VERSION } from "../src/version.ts";
import { eventsQuery } from "./events.ts";
import { journalQuery, verdictQuery } from "./journal.ts";
import { laneId, laneQuery } from "./support.ts";

interface Operation {
  summary: string;
  query?: z.ZodObject;
  /** The schema of the config that it takes. */
  takes?: "Config" | "LaneConfig";
  /** A JSON body's schema, or another media type; neither for a 204. */
  gives?: z.ZodType | string;
  /** Whether it changes rules, and so obeys `If-Match`. */
  changes?: boolean;
}

const document = z.record(z.string(), z.unknown());
const reload: Operation = {
  summary: "Replace the rules",
  query: laneQuery,
  takes: "Config",
  gives: api.reloaded,
  changes: true,
};

/** Every control route, as `METHOD PATH`. */
export const OPERATIONS: Record<string, Operation> = {
  "POST /reload": reload,
  "POST /_chaos/reload": reload,
  "POST /_chaos/validate": {
    summary: "Check a config and change nothing",
    query: laneQuery,
    takes: "Config",
    gives: api.validated,
  },
  "GET /_chaos/config": {
    summary: "The rules in force, with their version as ETag",
    query: laneQuery,
    gives: api.currentConfig,
  },
  "GET /_chaos/versions": { summary: "The last 50 versions", query: laneQuery, gives: api.versions },
  "POST /_chaos/versions/{n}/restore": {
    summary: "Make an old version the newest",
    query: laneQuery,
    gives: api.reloaded,
    changes: true,
  },
  "GET /_chaos/lanes": { summary: "The lanes", gives: api.lanes },
  "PUT /_chaos/lanes/{id}": {
    summary: "Make or replace a lane, and renew it",
    takes: "LaneConfig",
    gives: api.reloaded,
    changes: true,
  },
  "GET /_chaos/lanes/{id}": { summary: "A lane and its rules", gives: api.laneDetail },
  "DELETE /_chaos/lanes/{id}": { summary: "Remove a lane and its journal" },
  "GET /_chaos/journal": { summary: "Requests, in order of completion", query: journalQuery, gives: api.journal },
  "GET /_chaos/journal.har": { summary: "The same as HAR 1.2", query: journalQuery, gives: document },
  "DELETE /_chaos/journal": { summary: "Empty the journal", query: laneQuery },
  "GET /_chaos/stats": {
    summary: "How often each rule matched and fired in this version",
    query: laneQuery,
    gives: api.stats,
  },
  "GET /_chaos/verdict": {
    summary: "What the client did wrong, as JSON or JUnit XML",
    query: verdictQuery,
    gives: api.verdict,
  },
  "GET /_chaos/events": {
    summary: "Live `version`, `journal` and `end` events",
    query: eventsQuery,
    gives: "text/event-stream",
  },
  "GET /_chaos/health": { summary: "This instance's state; it needs no token", gives: api.health },
  "GET /_chaos/metrics": { summary: "This instance's Prometheus metrics", gives: "text/plain" },
  "GET /_chaos/faults": { summary: "Every fault, with the schema of its options", gives: api.catalog },
  "GET /_chaos/presets": { summary: "The built-in presets", gives: api.presets },
  "GET /_chaos/schema.json": { summary: "The config's JSON Schema, for editors", gives: document },
  "GET /_chaos/openapi.json": { summary: "This API as OpenAPI 3.1", gives: document },
};

const PATH_PARAMETERS = { id: laneId, n: z.int().min(1) };

export function openApi(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [key, operation] of Object.entries(OPERATIONS)) {
    const [method, path] = key.split(" ");
    (paths[path] ??= {})[method.toLowerCase()] = describe(key, operation);
  }
  return {
    openapi: "3.1.0",
    info: { title: "chaos-edge control API", version: VERSION },
    paths,
    // A token is needed only where the proxy has one.
    security: [{}, { token: [] }],
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: {
        Config: editorJsonSchema(schemas().config),
        LaneConfig: editorJsonSchema(schemas().lane),
        Refusal: plainJsonSchema(api.refusal),
      },
    },
  };
}

function describe(key: string, { summary, query, takes, gives, changes }: Operation): object {
  const named = (name: string): object => ({ schema: { $ref: `#/components/schemas/${name}` } });
  const refusals = [400, 401, 403, 404, ...changes ? [409, 412] : [], ...takes ? [415] : [], 503];
  const content = typeof gives === "string"
    ? { [gives]: {} }
    : gives && { "application/json": { schema: plainJsonSchema(gives) } };
  return {
    summary,
    operationId: key.toLowerCase().replace(/[^a-z]+(.|$)/g, (_, letter) => letter.toUpperCase()),
    parameters: [
      ...Object.entries(PATH_PARAMETERS).filter(([name]) => key.includes(`{${name}}`))
        .map(([name, schema]) => ({ name, in: "path", required: true, schema: plainJsonSchema(schema) })),
      ...Object.entries(query?.shape ?? {})
        .map(([name, schema]) => ({
          name,
          in: "query",
          description: schema.description,
          schema: plainJsonSchema(schema),
        })),
      ...changes
        ? [{
          name: "If-Match",
          in: "header",
          description: "The current version, in quotes",
          schema: { type: "string" },
        }]
        : [],
    ],
    requestBody: takes &&
      { required: true, content: { "application/json": named(takes), "application/yaml": named(takes) } },
    responses: {
      [content ? 200 : 204]: {
        description: summary,
        content: query === verdictQuery ? { ...content, "application/xml": {} } : content,
      },
      ...Object.fromEntries(refusals.map((status) => [
        status,
        { description: STATUS_CODES[status], content: { "application/json": named("Refusal") } },
      ])),
    },
  };
}
