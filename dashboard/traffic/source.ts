import type { Entry } from "../../src/base/api.ts";
import { SOURCE_HEADER } from "../../src/base/shared/in_place.ts";

/** What answered in the upstream's place, if anything did. */
export function sourceOf({ responseHeaders }: Entry): string | undefined {
  return ["stub", "recording"].find((source) => source === responseHeaders[SOURCE_HEADER]);
}
