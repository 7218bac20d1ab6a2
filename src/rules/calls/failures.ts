// How an API fails, in its own form. A sweep tries a fault only where the API could produce it.
import { pathOf } from "../../net/http/request_target.ts";
import type { Failures, Sample } from "./dialects/dialect.ts";
import { DIALECTS } from "./dialects/list.ts";

export type { Answer, Failures, Sample } from "./dialects/dialect.ts";
export { MARKER } from "./dialects/forms.ts";

export function failuresOf(sample: Sample): Failures {
  const path = pathOf(sample.request.url);
  const forms: Failures = Object.assign({}, ...DIALECTS.map((dialect) => dialect.failures?.(sample, path)).reverse());
  for (const name of Object.keys(forms) as (keyof Failures)[]) if (forms[name] === undefined) delete forms[name];
  return forms;
}
