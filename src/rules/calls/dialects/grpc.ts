import { pathOf } from "../../../net/http/request_target.ts";
import type { Dialect } from "./dialect.ts";

/** Health checks and reflection, which libraries call by themselves, and the field's verb for following changes. */
const READS = /\/grpc\.(health|reflection)\.[^/]+\/[^/]+$|\/Watch(?![a-z])[^/]*$/;

/** gRPC and gRPC-Web post to `/package.Service/Method`. */
export const grpc: Dialect = {
  operations({ url, headers }) {
    const name = headers.get("content-type")?.startsWith("application/grpc") && pathOf(url).split("/").at(-1);
    return name ? [{ name, effect: READS.test(pathOf(url)) ? "read" : undefined }] : undefined;
  },
};
