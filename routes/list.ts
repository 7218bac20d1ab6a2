import { configRoutes } from "./config.ts";
import { eventsRoute } from "./events.ts";
import { fileRoutes } from "./file.ts";
import { journalRoutes } from "./journal.ts";
import { laneRoutes } from "./lanes.ts";
import { lostRoutes } from "./lost.ts";
import { openRoutes } from "./open.ts";
import { openApi } from "./openapi.ts";
import { referenceRoutes } from "./reference.ts";
import { json, type Route, route } from "./route.ts";
import { sendRoutes } from "./send.ts";
import { socketRoute } from "./socket.ts";
import { statusRoutes } from "./status.ts";
import { verdictRoutes } from "./verdict.ts";

/** Every route of the control API. */
export const ROUTES: readonly Route[] = [
  ...configRoutes,
  ...fileRoutes,
  ...lostRoutes,
  ...laneRoutes,
  ...journalRoutes,
  ...openRoutes,
  ...sendRoutes,
  ...verdictRoutes,
  eventsRoute,
  socketRoute,
  ...statusRoutes,
  ...referenceRoutes,
  route({
    method: "GET",
    path: "/openapi.json",
    summary: "This API as OpenAPI 3.1",
    gives: json(),
    handle: (c) => c.json(openApi(ROUTES)),
  }),
];
