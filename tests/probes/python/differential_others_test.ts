import { test } from "../../support/world.ts";
import { assertSameThroughProbe } from "../differential.ts";
import { ENV, PROJECT, PYTHON, withPython } from "./support.ts";

test("the probe is invisible to httpx, aiohttp and Tornado", (t) =>
  assertSameThroughProbe(t, {
    command: [PYTHON, `${PROJECT}/differential.py`],
    clients: ["httpx", "httpx-async", "httpx2", "aiohttp", "aiohttp-uvloop", "tornado"],
    warmUp: true,
    env: ENV,
    mask: (line) => line.replace(/scope \w+/g, "scope"),
  }), withPython("httpx", "httpx2", "aiohttp", "uvloop", "aiodns", "tornado"));
