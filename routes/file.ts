import * as z from "zod";
import * as api from "../src/base/api.ts";
import { Refused } from "../src/net/http/refused.ts";
import { wrongVersion } from "../src/engine/lanes/changes.ts";
import { ifMatch } from "./change.ts";
import { flag } from "./query.ts";
import { json, type Route, route } from "./route.ts";

const NO_FILE: api.FileStatus = { path: null, state: "none", issues: [], savedVersion: null };

export const fileRoutes: Route[] = [
  route({
    method: "GET",
    path: "/file",
    summary: "How the config file stands to the default rules",
    query: z.object({
      texts: flag.optional().describe("Adds the file's text, and what a save would write"),
    }),
    gives: json(api.fileStatus),
    handle: (c, { file, lanes }, { texts }) =>
      c.json(file ? { ...file.status(lanes.default), ...texts && file.texts(lanes.default) } : NO_FILE),
  }),
  route({
    method: "POST",
    path: "/save",
    summary: "Write the default rules to the config file",
    // A `lane` is refused, since it would seem to save that lane.
    query: z.object({}),
    gives: json(api.saved),
    changes: true,
    async handle(c, { file, lanes, log }) {
      if (!file) {
        throw new Refused(409, "this proxy has no config file to write; keep the yaml of GET /_chaos/config instead");
      }
      await lanes.sync();
      const { version } = lanes.default.info;
      if (ifMatch(c)?.(version) === false) throw wrongVersion(version);
      const warnings = await file.save(lanes.default);
      log.warn(`version ${version} is saved in ${file.path}`);
      return c.json({ ok: true, version, path: file.path, warnings } satisfies api.Saved);
    },
  }),
];
