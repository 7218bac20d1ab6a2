import { STATUS_CODES } from "node:http";
import * as api from "../src/base/api.ts";
import { editorJsonSchema, plainJsonSchema } from "../src/rules/config/json_schema.ts";
import { schemas } from "../src/rules/config/schema.ts";
import { VERSION } from "../src/base/version.ts";
import type { Route } from "./route.ts";

/** Each route under each of its full paths. */
export function operations(routes: readonly Route[]): Route[] {
  return routes.flatMap((route) => [
    ...route.alias ? [{ ...route, path: route.alias }] : [],
    { ...route, path: `/_chaos${route.path}` },
  ]);
}

export function openApi(routes: readonly Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of operations(routes)) (paths[route.path] ??= {})[route.method.toLowerCase()] = describe(route);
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

function describe(route: Route): object {
  const { method, path, summary, params = {}, query, takes, body, gives, upgrades, changes } = route;
  const named = (name: string): object => ({ schema: { $ref: `#/components/schemas/${name}` } });
  const refusals = [
    400,
    401,
    403,
    404,
    ...method === "POST" || changes ? [409] : [],
    ...changes ? [412] : [],
    ...takes || body ? [415] : [],
    503,
  ];
  const content = gives && Object.fromEntries(
    Object.entries(gives).map(([type, schema]) => [type, schema ? { schema: plainJsonSchema(schema) } : {}]),
  );
  return {
    summary,
    operationId: `${method} ${path}`.toLowerCase().replace(/[^a-z]+(.|$)/g, (_, letter) => letter.toUpperCase()),
    parameters: [
      ...Object.entries(params)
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
    requestBody: takes
      ? { required: true, content: { "application/json": named(takes), "application/yaml": named(takes) } }
      : body && { content: { "application/json": { schema: plainJsonSchema(body) } } },
    responses: {
      [upgrades ? 101 : content ? 200 : 204]: { description: summary, content },
      ...Object.fromEntries(refusals.map((status) => [
        status,
        { description: STATUS_CODES[status], content: { "application/json": named("Refusal") } },
      ])),
    },
  };
}
