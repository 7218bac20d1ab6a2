import { pathOf } from "../../http/request_target.ts";
import type { Protocol } from "./protocol.ts";

/** gRPC and gRPC-Web post to `/package.Service/Method`. */
export const grpc: Protocol = ({ url, headers }) => {
  const name = headers.get("content-type")?.startsWith("application/grpc") && pathOf(url).split("/").at(-1);
  return name ? [{ name }] : undefined;
};
