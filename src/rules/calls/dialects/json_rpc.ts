import { type Dialect, eachMessage } from "./dialect.ts";

export const jsonRpc: Dialect = (_, content) => {
  if (!content.text.includes('"method"')) return undefined;
  return eachMessage(content.json, (message, pointer) => {
    // Version 1.0 does not name itself.
    const isRpc = "jsonrpc" in message || "id" in message && "params" in message;
    if (!isRpc || typeof message.method !== "string") return undefined;
    return { name: message.method, renewed: [`${pointer}/id`], arguments: [`${pointer}/params`] };
  });
};
