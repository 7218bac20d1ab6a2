import { valueAt } from "../../../base/json/pointer.ts";
import type { Dialect } from "./dialect.ts";

export const aws: Dialect = (request, content) => {
  const target = request.headers.get("x-amz-target");
  if (target) {
    // Each message of an SQS batch has a key of its own.
    const entries = content.text.includes('"Entries"') ? valueAt(content.json, "Entries") : undefined;
    const members = Array.isArray(entries) ? entries.map((_, i) => `/Entries/${i}`) : [];
    return [{ name: target.slice(target.lastIndexOf(".") + 1), arguments: members }];
  }
  const fields = request.url.includes("Action=") ? request.query : content.text.includes("Action=") && content.fields;
  const name = fields && fields.get("Action")?.[0];
  return name ? [{ name }] : undefined;
};
