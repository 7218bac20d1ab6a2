// AWS's errors, in each protocol's form. It sends no Retry-After, no 401 and no page of HTML.
import { valueAt } from "../../../../base/json/pointer.ts";
import type { Answer, Failures, Sample } from "../dialect.ts";
import { ifFetched, marked, MARKER } from "../forms.ts";
import { actionOf, type Protocol, serviceOf } from "./protocol.ts";

type Coded = readonly [status: number, code: string];

const JSON_TYPE = "application/x-amz-json-1.0";

const xml = (status: number, body: string): Answer => (
  { status, headers: { "content-type": "text/xml" }, body: `<?xml version="1.0" encoding="UTF-8"?>\n${body}` }
);

function error(protocol: Protocol, [status, code]: Coded, words: string): Answer {
  const message = marked(words);
  const members = `<Code>${code}</Code><Message>${message}</Message>`;
  switch (protocol) {
    case "json":
      return { status, headers: { "content-type": JSON_TYPE }, body: { __type: code, message } };
    case "rest-json":
      return { status, headers: { "x-amzn-errortype": code }, body: { message } };
    case "s3":
      return xml(status, `<Error>${members}</Error>`);
    case "ec2":
      return xml(status, `<Response><Errors><Error>${members}</Error></Errors><RequestID>0</RequestID></Response>`);
    case "cbor":
      // A rule's body is text. Without one, a client goes by the status.
      return { status, headers: { "smithy-protocol": "rpc-v2-cbor", "x-amzn-requestid": MARKER }, body: "" };
    default: {
      const type = `<Type>${status < 500 ? "Sender" : "Receiver"}</Type>`;
      return xml(status, `<ErrorResponse><Error>${type}${members}</Error><RequestId>0</RequestId></ErrorResponse>`);
    }
  }
}

/** `target` is the whole of `X-Amz-Target`, which names the service even where nothing is signed. */
function throttleOf(protocol: Protocol, service: string | undefined, target: string): Coded | undefined {
  if (/^DynamoDB_\d+\.(\w+Items?|Query|Scan)$|^Kinesis_\d+\.(PutRecords?|GetRecords)$/.test(target)) {
    return [400, "ProvisionedThroughputExceededException"];
  }
  if (target.startsWith("AmazonSQS.")) return [400, "RequestThrottled"];
  if (service === "lambda") return [429, "TooManyRequestsException"];
  return ({
    "json": [400, "ThrottlingException"],
    "rest-json": [429, "ThrottlingException"],
    "query": [400, "Throttling"],
    "rest-xml": [400, "Throttling"],
    "ec2": [503, "RequestLimitExceeded"],
    "s3": [503, "SlowDown"],
    "cbor": undefined,
  } as const)[protocol];
}

/** A batch of which every entry failed. */
function failedBatch(target: string, json: unknown): Pick<Answer, "body" | "echo"> | undefined {
  const each = <T>(list: string, entry: T): T[] => [valueAt(json, list) ?? []].flat().map(() => ({ ...entry }));
  const failed = { ErrorCode: "InternalFailure", ErrorMessage: marked("Internal service failure") };
  const tables = Object.keys(valueAt(json, "RequestItems") ?? {});
  const byTable = (empty: unknown): unknown => Object.fromEntries(tables.map((table) => [table, empty]));
  switch (target.replace(/_\d+\./, ".")) {
    case "DynamoDB.BatchWriteItem":
      return { body: { UnprocessedItems: byTable([]) }, echo: { "/UnprocessedItems": "/RequestItems" } };
    case "DynamoDB.BatchGetItem": {
      const body = { Responses: byTable([]), UnprocessedKeys: byTable({ Keys: [] }) };
      return { body, echo: { "/UnprocessedKeys": "/RequestItems" } };
    }
    case "AmazonSQS.SendMessageBatch":
    case "AmazonSQS.DeleteMessageBatch":
    case "AmazonSQS.ChangeMessageVisibilityBatch": {
      const entry = { Id: "", SenderFault: false, Code: "InternalError", Message: failed.ErrorMessage };
      const Failed = each("Entries", entry);
      const echo = Object.fromEntries(Failed.map((_, i) => [`/Failed/${i}/Id`, `/Entries/${i}/Id`]));
      return { body: { Successful: [], Failed }, echo };
    }
    case "Kinesis.PutRecords": {
      const Records = each("Records", failed);
      return { body: { FailedRecordCount: Records.length, Records } };
    }
    case "Firehose.PutRecordBatch": {
      const RequestResponses = each("Records", failed);
      return { body: { FailedPutCount: RequestResponses.length, RequestResponses } };
    }
    case "AWSEvents.PutEvents": {
      const Entries = each("Entries", failed);
      return { body: { FailedEntryCount: Entries.length, Entries } };
    }
  }
}

function badAnswerOf(protocol: Protocol, { request, content }: Sample, target: string): Answer | undefined {
  if (protocol === "s3") {
    // S3 sends its status before it begins to copy an object, or to join an upload's parts.
    const { method, query, headers } = request;
    const isLong = method === "POST" && query.has("uploadId") || method === "PUT" && headers.has("x-amz-copy-source");
    return isLong ? error("s3", [200, "InternalError"], "We encountered an internal error") : undefined;
  }
  const batch = content.json === undefined ? undefined : failedBatch(target, content.json);
  return batch && { status: 200, headers: { "content-type": JSON_TYPE, "x-amzn-requestid": MARKER }, ...batch };
}

function notFoundOf(protocol: Protocol, sample: Sample, path: string): Answer | undefined {
  const { request, content, answer } = sample;
  if (actionOf(request, content)) return undefined;
  if (protocol === "rest-json") return error(protocol, [404, "ResourceNotFoundException"], "Not found");
  // Of what S3 serves, only an object has an ETag.
  const isObject = protocol === "s3" && path !== "/" && answer.headers.has("etag");
  return isObject ? error(protocol, [404, "NoSuchKey"], "The specified key does not exist") : undefined;
}

export function awsFailures(protocol: Protocol, sample: Sample, path: string): Failures {
  const target = sample.request.headers.get("x-amz-target") ?? "";
  const unavailable = error(protocol, [503, protocol === "ec2" ? "Unavailable" : "ServiceUnavailable"], "Unavailable");
  const throttle = throttleOf(protocol, serviceOf(sample), target);
  const notFound = notFoundOf(protocol, sample, path);
  return {
    unavailable,
    outage: unavailable,
    throttle: throttle && (() => error(protocol, throttle, "Rate exceeded")),
    asksForPause: [],
    unauthorized: undefined,
    notFound: notFound && ifFetched(sample, notFound),
    badAnswer: badAnswerOf(protocol, sample, target),
  };
}
