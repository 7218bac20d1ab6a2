import type * as z from "zod";
import { ConfigError, MAX_CONFIG_BYTES } from "../src/rules/config/error.ts";
import { type Draft, readConfig } from "../src/rules/config/read.ts";
import { decodeConfig } from "../src/rules/config/decode.ts";
import { parseJson } from "../src/rules/config/json.ts";
import { within } from "../src/base/deadline.ts";
import { chunks, Collector } from "../src/net/http/body.ts";
import { mediaType } from "../src/base/shared/content_type.ts";
import type { Instance } from "../src/instance.ts";
import { inviteBody } from "../src/net/listeners/link.ts";
import { Refused } from "../src/net/http/refused.ts";
import { show } from "../src/rules/schema/issue.ts";
import { DEFAULT_LANE } from "../src/base/default_lane.ts";
import type { Ctx } from "./route.ts";

const UPLOAD_MS = 10_000;

/** An oversized upload is read this far, because a client that is still writing may never see its refusal. */
const DRAIN_BYTES = 16 * MAX_CONFIG_BYTES;

/** A page of another site can send none of these types without asking first, which is why no other is accepted. */
const TYPES = /^application\/json$|^(application|text)\/(x-)?yaml$/;

/** The change that the config in a request's body asks for. */
export function upload(
  c: Ctx,
  { policy }: Instance,
  lane: string,
): { lane: string; source: "http"; admit(): void; read(): Promise<Draft> } {
  const type = mediaType(c.env.link.headers.get("content-type"));
  return {
    lane,
    source: "http",
    admit(): void {
      if (TYPES.test(type)) return;
      throw new Refused(
        415,
        `expected Content-Type application/json or application/yaml; received ${show(type || null)}`,
      );
    },
    async read(): Promise<Draft> {
      const bytes = await readInTime(c);
      const json = type.endsWith("json");
      return readConfig(bytes, { json, lane: lane !== DEFAULT_LANE, objections: policy.toUntrusted });
    },
  };
}

/** A JSON body that is no config. None at all stands for `{}`. */
export async function readJson<Schema extends z.ZodType>(c: Ctx, schema: Schema): Promise<z.output<Schema>> {
  const [bytes, type] = [await readInTime(c), mediaType(c.env.link.headers.get("content-type"))];
  if (bytes.length > 0 && type !== "application/json") {
    throw new Refused(415, `expected Content-Type application/json; received ${show(type || null)}`);
  }
  const { data, error } = schema.safeParse(bytes.length > 0 ? parseJson(decodeConfig(bytes)).value : {});
  if (error) throw new ConfigError(error.issues.map(({ path, message }) => ({ path: path.join("."), message })));
  return data;
}

function readInTime(c: Ctx): Promise<Uint8Array> {
  const late = (): Error => new Refused(400, `the upload did not finish within ${UPLOAD_MS / 1000} s`);
  return within(UPLOAD_MS, readBody(c), late).catch((error) => {
    c.header("connection", "close");
    if (error instanceof Refused || error instanceof ConfigError) throw error;
    throw new Refused(400, "the upload broke off");
  });
}

async function readBody(c: Ctx): Promise<Uint8Array> {
  const kept = new Collector();
  let size = 0;
  inviteBody(c.env.link);
  for await (const chunk of chunks(c.env.link.takeBody())) {
    if (size <= MAX_CONFIG_BYTES) kept.add(chunk);
    if ((size += chunk.length) > DRAIN_BYTES) throw ConfigError.tooLarge();
  }
  return kept.take();
}
