// Which of AWS's protocols a request is in, and what it names: https://smithy.io/2.0/aws/protocols
import type { Content } from "../../content.ts";
import type { Asked, RequestHead } from "../dialect.ts";

export type Protocol = "json" | "query" | "ec2" | "s3" | "rest-xml" | "rest-json" | "cbor";

/** A signature's scope is the date, the region and the service. */
const SCOPE = /(?:\/|%2F)([\w-]+)(?:\/|%2F)aws4_request/;

/** AWS checks the signature of these, and then an API of the user's own answers, or one in another dialect. */
const FRONTS = ["execute-api", "appsync", "es", "aoss", "vpc-lattice-svcs"];

/** An action of the JSON protocol, or of the query protocol with the `fields` that it is among. */
export function actionOf(
  request: RequestHead,
  content: Content,
): { name: string; fields?: ReadonlyMap<string, readonly string[]> } | undefined {
  const target = request.headers.get("x-amz-target");
  if (target) return { name: target.slice(target.lastIndexOf(".") + 1) };
  const fields = request.url.includes("Action=") ? request.query : content.text.includes("Action=") && content.fields;
  const name = fields && fields.get("Action")?.[0];
  return name ? { name, fields } : undefined;
}

export function cborActionOf(path: string): string | undefined {
  return /\/service\/[^/]+\/operation\/(\w+)$/.exec(path)?.[1];
}

/** The service that a request is signed for. S3 also takes requests that are not signed, or signed in the old way. */
export function serviceOf({ host, request: { url, headers } }: Asked): string | undefined {
  const authorization = headers.get("authorization") ?? "";
  const signed = authorization.startsWith("AWS4-") ? authorization : url.includes("aws4_request") ? url : undefined;
  if (!signed) {
    return authorization.startsWith("AWS ") || /(^|\.)s3[.-](.*\.)?amazonaws\.com$/.test(host) ? "s3" : undefined;
  }
  const service = SCOPE.exec(signed)?.[1];
  return service && !FRONTS.includes(service) && !host.includes(".lambda-url.") ? service : undefined;
}

export function protocolOf(asked: Asked): Protocol | undefined {
  const { request, content } = asked;
  const [action, service] = [actionOf(request, content), serviceOf(asked)];
  if (action && !action.fields) return "json";
  if (action && (service || /^\d{4}-\d\d-\d\d$/.test(action.fields!.get("Version")?.[0] ?? ""))) {
    return service === "ec2" ? "ec2" : "query";
  }
  if (!service) return undefined;
  if (request.headers.get("smithy-protocol") === "rpc-v2-cbor") return "cbor";
  if (service === "s3" || service === "s3express") return "s3";
  return service === "route53" || service === "cloudfront" ? "rest-xml" : "rest-json";
}
