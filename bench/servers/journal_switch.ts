// The proxy has no switch for its journal, so this entry wires one up: `journal_switch.ts on|off CONFIG`.
import { readConfig, readConfigFile } from "../../src/config/read.ts";
import { Instance } from "../../src/instance.ts";
import { consoleLog } from "../../src/base/log.ts";
import { launch } from "../../src/server.ts";
import { MemoryStore } from "../../src/store/memory_store.ts";

const [journal, path] = Deno.args;
const store = new MemoryStore();
if (journal === "off") store.traffic.record = (): void => {};
const instance = new Instance({ listener: "socket", log: consoleLog(), store });
const draft = readConfig(readConfigFile(path));
await launch(instance, draft, { source: "library", access: { loopback: true }, port: draft.config.port! });
