// The proxy has no switch for its journal or its verdict, so this entry wires one up: `switched.ts journal|verdict|none CONFIG`
// runs it without that part.
import { consoleLog } from "../../src/base/log.ts";
import { readConfig, readConfigFile } from "../../src/rules/config/read.ts";
import { Instance } from "../../src/instance.ts";
import { Exchange } from "../../src/engine/proxy/exchange.ts";
import { launch } from "../../src/server.ts";
import { MemoryStore } from "../../src/engine/store/memory_store.ts";
import { Verdicts } from "../../src/engine/verdict/verdicts.ts";

const [without, path] = Deno.args;
const store = new MemoryStore();
if (without === "journal") store.traffic.record = (): void => {};
if (without === "verdict") {
  Verdicts.prototype.follow = (): void => {};
  Exchange.prototype.describeCall = () => ({ operation: null, effect: "read", callId: null, keys: [] });
}
const instance = new Instance({ listener: "socket", log: consoleLog(), store });
const draft = readConfig(readConfigFile(path));
await launch(instance, draft, { source: "library", access: { loopback: true }, port: draft.config.port! });
