// JSON-RPC, and two of its users: the Model Context Protocol and Ethereum's nodes.
import { valueAt } from "../../../base/json/pointer.ts";
import type { Content } from "../content.ts";
import { type Answer, type Dialect, eachMessage, type Effect, type Operation, type Sample } from "./dialect.ts";
import { marked } from "./forms.ts";
import { effectBy, effectOfName } from "./verbs.ts";

const READS = new RegExp(
  "^(initialize|notifications/initialized|completion/complete|net_version|web3_clientVersion|" +
    "eth_(call|chainId|blockNumber|gasPrice|maxPriorityFeePerGas|feeHistory|accounts|syncing))$",
);

/** A signed transaction holds a nonce, and so counts once. */
const REPEATS = /^(notifications\/.+|resources\/(un)?subscribe|logging\/setLevel|eth_sendRawTransaction)$/;

function effectOf(method: string, params: unknown): Effect | undefined {
  const tool = method === "tools/call" && valueAt(params, "name");
  return typeof tool === "string" ? effectOfName(tool) : effectBy(method, READS, REPEATS);
}

function operationsIn(content: Content): Operation[] | undefined {
  if (!content.text.includes('"method"')) return undefined;
  return eachMessage(content.json, (message, pointer) => {
    // Version 1.0 does not name itself.
    const isRpc = "jsonrpc" in message || "id" in message && "params" in message;
    if (!isRpc || typeof message.method !== "string") return undefined;
    return {
      name: message.method,
      effect: effectOf(message.method, message.params),
      // MCP's `_meta` has a progress token and a trace's context.
      renewed: [`${pointer}/id`, `${pointer}/params/_meta`],
      arguments: [`${pointer}/params`, `${pointer}/params/arguments`],
    };
  });
}

/** A notification gets no answer, and under a 202 the answer comes on another connection. */
function errorAnswer({ content: { json }, answer }: Sample): Answer | undefined {
  const isBatch = Array.isArray(json);
  const asked = [json].flat().flatMap((message, i) => valueAt(message, "id") === undefined ? [] : i);
  if (asked.length === 0 || answer.status !== 200) return undefined;
  const failed = { jsonrpc: "2.0", id: null, error: { code: -32603, message: marked("Internal error") } };
  if (!isBatch) return { status: 200, body: failed, echo: { "/id": "/id" } };
  const echo = Object.fromEntries(asked.map((from, to) => [`/${to}/id`, `/${from}/id`]));
  return { status: 200, body: asked.map(() => ({ ...failed })), echo };
}

export const jsonRpc: Dialect = {
  operations: (_, content) => operationsIn(content),
  failures: (sample) => operationsIn(sample.content) && { badAnswer: errorAnswer(sample) },
};
