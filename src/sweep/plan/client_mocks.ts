// A mock of the client itself leaves no call to see, so it is looked for in the tests' source.
import { relative, sep } from "node:path";
import type { Observation } from "../observation.ts";
import type { Sources } from "../sources.ts";
import type { NotSwept } from "./not_swept.ts";

const MODULES =
  "axios|got|ky|superagent|node-fetch|cross-fetch|undici|openai|stripe|@anthropic-ai/sdk|@aws-sdk/[\\w-]+";
const PACKAGES = "requests|httpx|aiohttp|urllib\\.request|urllib3|boto3|openai|stripe|anthropic";

const MOCKS = [
  `\\b(?:vi|jest)\\.(?:mock|doMock|unstable_mockModule)\\(["'](${MODULES})["']`,
  "\\b(?:spyOn|stub|mock\\.method)\\((axios|got|ky|superagent),",
  // What replaces a transport is swept.
  `\\b(?:patch|patch\\.object|setattr)\\(["']?(?:\\w+\\.)*?(${PACKAGES})\\b(?![\\w.]*["', ]*\\.?(?:send|handle_\\w+)\\b)`,
].map((source) => new RegExp(source));

/** The first in each file, for each client. */
export function clientMocksIn({ tests }: Observation, root: string, sources: Sources): NotSwept[] {
  const found = new Map<string, NotSwept>();
  for (const file of new Set(tests.map((test) => relative(root, test.file).replaceAll(sep, "/")))) {
    for (const [i, line] of sources.linesOfFile(file).entries()) {
      const what = /^(#|\/\/)/.test(line) ? undefined : MOCKS.map((mock) => mock.exec(line)?.[1]).find(Boolean);
      if (!what || found.has(`${what} ${file}`)) continue;
      const why = "a test replaces this client itself, which leaves no call to fault";
      found.set(`${what} ${file}`, { what, why, site: `${file}:${i + 1}` });
    }
  }
  return [...found.values()];
}
