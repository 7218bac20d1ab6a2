import process from "node:process";
import { followChildren } from "./children.ts";
import { hookFetch } from "./clients/fetch.ts";
import { followGrpcQueues, hookGrpcLookup } from "./clients/grpc.ts";
import { hookHttp } from "./clients/http.ts";
import { hookSignals } from "./clients/timeouts.ts";
import { hookUndici } from "./clients/undici.ts";
import { guarded } from "./guard.ts";
import { hookFetchMocks } from "./mocks/fetch.ts";
import { hookMockAgents } from "./mocks/undici.ts";
import { listMockedNativeFetch, listMockedXhr } from "./mocks/unreached.ts";
import { hideProxyVariables } from "./proxy_variables.ts";
import { traceCallers } from "./sites/trail.ts";
import { hookSockets } from "./sockets/hook.ts";
import { hookTimers, hookUncaught } from "./symptoms.ts";

const EVERYWHERE = [hookSockets, hookHttp, hookFetch, hookSignals, hookGrpcLookup];

/** Deno's and Bun's `fetch` is not undici, and needs the proxy variables. */
const ON_NODE = [
  hideProxyVariables,
  followChildren,
  hookUndici,
  followGrpcQueues,
  traceCallers,
  hookUncaught,
  hookTimers,
];

const MOCKS = [hookFetchMocks, hookMockAgents, listMockedXhr];

export function followCalls(): void {
  const isNode = !process.versions.deno && !process.versions.bun;
  for (const piece of [...isNode ? ON_NODE : [], ...EVERYWHERE, ...isNode ? MOCKS : [listMockedNativeFetch]]) {
    guarded(piece);
  }
}
