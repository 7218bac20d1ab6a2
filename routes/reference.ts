import * as api from "../src/base/api.ts";
import { TCP_CONDITIONS, whenSchema } from "../src/rules/conditions/list.ts";
import { editorJsonSchema, plainJsonSchema } from "../src/rules/config/json_schema.ts";
import { PRESETS } from "../src/rules/config/presets.ts";
import { captureSchema, schemas } from "../src/rules/config/schema.ts";
import { stubsSchema } from "../src/rules/stubs/schema.ts";
import { servicesSchema } from "../src/rules/config/service_schema.ts";
import { verdictSchema } from "../src/rules/config/verdict_schema.ts";
import { allFaults } from "../src/rules/faults/list.ts";
import { json, type Route, route } from "./route.ts";

/** What the proxy can do, all of it generated from the schemas. */
export const referenceRoutes: Route[] = [
  route({
    method: "GET",
    path: "/faults",
    summary: "Every fault, with the schema of its options",
    gives: json(api.catalog),
    handle(c) {
      const faults = [...allFaults().values()].map(({ name, description, example = {}, options, onTcp }) => (
        { name, description, example, schema: plainJsonSchema(options), onTcp }
      ));
      const [when, verdict, services, stubs, capture] = [
        whenSchema,
        verdictSchema,
        servicesSchema,
        stubsSchema,
        captureSchema,
      ].map(
        plainJsonSchema,
      );
      return c.json(
        { faults, when, tcpConditions: TCP_CONDITIONS, verdict, services, stubs, capture } satisfies api.Catalog,
      );
    },
  }),
  route({
    method: "GET",
    path: "/presets",
    summary: "The built-in presets",
    gives: json(api.presets),
    handle: (c) => c.json({ presets: PRESETS }),
  }),
  route({
    method: "GET",
    path: "/schema.json",
    summary: "The config's JSON Schema, for editors",
    gives: json(),
    handle: (c) => c.json({ title: "chaos-edge config", ...editorJsonSchema(schemas().config) }),
  }),
];
