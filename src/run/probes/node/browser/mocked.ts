// What a test's `page.route` answers becomes the upstream of its call, as any mock's answer does.
import { Buffer } from "node:buffer";
import type { MockedCall, MockReply } from "../../protocol.ts";
import { pid } from "../channel.ts";
import { ask } from "../sockets/route.ts";

export interface PageRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  postData?: string;
}

const MAX_BODY_BYTES = 8 * 1024 * 1024;

let hasMock = false;

/** Gives a port if this is the retry of a mocked call that met a fault. Its route may have been for one time only. */
export async function owedPort(request: PageRequest): Promise<number | undefined> {
  return hasMock ? (await ask<MockReply>({ mock: "about-to-ask", call: described(request) })).port : undefined;
}

export async function handOver(
  request: PageRequest,
  status: number,
  headers: { name: string; value: string }[],
  body: Buffer,
): Promise<MockReply> {
  // The browser would take these as the word of the proxy's own address.
  if (status >= 300 && status < 400 || headers.some(({ name }) => /^set-cookie$/i.test(name))) {
    return { why: "a route of the test's answers it with a cookie or a redirect" };
  }
  if (body.length > MAX_BODY_BYTES) return { why: "a route of the test's answers it with over 8 MiB" };
  const port = await owedPort(request);
  if (port) return { port };
  hasMock = true;
  const kept = headers.filter(({ name }) => !/^(content-(encoding|length)|transfer-encoding)$/i.test(name));
  return await ask<MockReply>({
    mock: "answered",
    call: described(request),
    status,
    headers: kept.flatMap(({ name, value }) => [name, value]),
    body: body.toString("base64"),
  });
}

export function settle(port: number): void {
  ask({ mock: "over", port });
}

function described({ method, url, postData = "" }: PageRequest): MockedCall {
  return { pid, method, url, frames: [], body: Buffer.from(postData.slice(0, MAX_BODY_BYTES)).toString("base64") };
}
