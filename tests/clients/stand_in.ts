// Stands in for every host that the clients call.
import { createHash, createHmac } from "node:crypto";
import { respond } from "../support/upstreams.ts";

export const AWS_SECRET = "dummy-secret";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");

/** As AWS does, it answers 403 to a request that is not the one that was signed. */
export function standInReply(res, request) {
  const isAws = request.headers.authorization?.startsWith("AWS4");
  if (isAws && !isSigned(request)) return respond({}, "", 403)(res);
  if (request.method === "PUT") return respond({ etag: "tag" }, "")(res);
  const answer = { id: "id_1", object: "stand_in", QueueUrls: ["queue"] };
  respond({ "content-type": "application/json" }, JSON.stringify(answer))(res);
}

/** Signature Version 4, for a query that is sent in order. */
export function isSigned({ method, url, headers, body }) {
  const [, scope, names, signature] = /Credential=\w+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/
    .exec(headers.authorization);
  const [path, query = ""] = url.split("?");
  const fields = names.split(";").map((name) => `${name}:${headers[name]}\n`).join("");
  const canonical = [method, path, query, fields, names, headers["x-amz-content-sha256"] ?? sha256(body)].join("\n");
  const signed = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical)].join("\n");
  const chain = (key, text) => createHmac("sha256", key).update(text).digest();
  return [...scope.split("/"), signed].reduce(chain, `AWS4${AWS_SECRET}`).toString("hex") === signature;
}
