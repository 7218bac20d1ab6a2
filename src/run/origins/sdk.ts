import type { Frame } from "../probes/protocol.ts";

/** A package's name in a file's path. The packages of one npm scope count as one. */
const PACKAGES = [
  /^.*\/node_modules\/([^/]+)\//,
  /^.*\/(?:site|dist)-packages\/([^/.]+)/,
  /\/pkg\/mod\/(.+?)(?:\/v\d+)?@/,
  /\/vendor\/([^/]+\.[^/]+\/[^/]+\/[^/]+)\//,
];

/** Clients for any API, what mocks them, and what only runs a call. */
const NO_SDK =
  /^(requests|http(x|core|lib)2?|urllib3|aiohttp|tornado|axios|got|ky|undici|superagent|needle|request|wretch|responses|respx|vcr|moto|anyio|trio|gevent|tenacity|backoff|tslib|@babel|golang\.org\/x\/.*)$|fetch|grpc|mock|msw|nock|spy|sinon|jest|vitest|retry$/;

/** The SDK that a frame is in, if any. */
export function sdkAt({ file }: Frame): string | undefined {
  const path = file.replaceAll("\\", "/");
  const name = PACKAGES.map((pattern) => pattern.exec(path)?.[1]).find(Boolean);
  // Go's cache marks a capital letter with a `!`.
  return name && !NO_SDK.test(name) ? name.replace(/!(.)/g, (_, letter) => letter.toUpperCase()) : undefined;
}
