import { createHash } from "node:crypto";
import { Collector } from "../../net/http/body.ts";
import { toText } from "../../net/http/charset.ts";
import { decodedWhole } from "../../net/http/content_coding.ts";
import type { HeaderList } from "../../net/http/header_list.ts";
import { bodyKind, boundary, charset } from "../../net/http/media_type.ts";
import type { BodyKind } from "../../base/shared/content_type.ts";
import { Content } from "./content.ts";
import { MultipartReader, type Part } from "./multipart.ts";

/** The most of a request's body that is looked at, before or after decompression. */
export const CONTENT_LIMIT = 1024 * 1024;

export const TOO_LARGE = "the body is over 1 MiB";

/** Sees a request's body pass, and keeps what is needed to tell what it asks for. */
export class BodyWatcher {
  readonly kind: BodyKind;
  size = 0;
  /** SHA-256, known once the body has ended. */
  hash: string | null = null;
  /** A multipart body's fields and the hash of the rest, known once it has ended. */
  multipart?: { fields: readonly Part[]; rest: string };
  readonly #headers: HeaderList;
  readonly #hasher = createHash("sha256");
  readonly #reader?: MultipartReader;
  #kept?: Collector = new Collector();
  #content?: Content | string;

  /** `headers` are as the client sent them. */
  constructor(headers: HeaderList) {
    this.#headers = headers;
    this.kind = bodyKind(headers);
    const delimiter = this.kind === "multipart" && !headers.has("content-encoding") && boundary(headers);
    if (delimiter) this.#reader = new MultipartReader(delimiter);
  }

  add(chunk: Uint8Array): void {
    this.#hasher.update(chunk);
    this.#reader?.add(chunk);
    if ((this.size += chunk.length) > CONTENT_LIMIT) this.#kept = undefined;
    this.#kept?.add(chunk);
  }

  end(): void {
    if (this.hash !== null) return;
    this.hash = this.#hasher.digest("hex");
    if (this.#reader) this.multipart = { rest: this.#reader.end(), fields: this.#reader.fields };
  }

  /** The whole body, or the reason why it cannot be looked at. */
  get content(): Content | string {
    if (this.size > CONTENT_LIMIT) return TOO_LARGE;
    if (this.hash === null) return "the body was not read to its end";
    return this.#content ??= this.#decode();
  }

  #decode(): Content | string {
    const bytes = decodedWhole(this.#headers, this.#kept!.take(), CONTENT_LIMIT);
    if (typeof bytes === "string") return bytes;
    try {
      const text = toText(bytes, charset(this.#headers));
      return new Content(text, { isForm: this.kind === "form", parts: this.multipart?.fields });
    } catch {
      return "the body's charset is unknown";
    }
  }
}
