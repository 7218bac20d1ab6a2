import { Hono } from "hono";
import type { Catalog } from "../src/api.ts";
import { editorJsonSchema, plainJsonSchema } from "../src/config/json_schema.ts";
import { PRESETS } from "../src/config/presets.ts";
import { schemas } from "../src/config/schema.ts";
import { whenSchema } from "../src/config/when_schema.ts";
import { allFaults } from "../src/faults/list.ts";
import { openApi } from "./openapi.ts";
import type { Env } from "./support.ts";

/** What the proxy can do, all of it generated from the schemas. */
export function referenceRoutes(): Hono<Env> {
  return new Hono<Env>()
    .get("/openapi.json", (c) => c.json(openApi()))
    .get("/schema.json", (c) => c.json({ title: "chaos-edge config", ...editorJsonSchema(schemas().config) }))
    .get("/presets", (c) => c.json({ presets: PRESETS }))
    .get("/faults", (c) => {
      const faults = [...allFaults().values()].map(({ name, description, example = {}, options }) => (
        { name, description, example, schema: plainJsonSchema(options) }
      ));
      return c.json({ faults, when: plainJsonSchema(whenSchema) } satisfies Catalog);
    });
}
