import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { CapturedBody, Entry } from "../../src/base/api.ts";
import { openSettingForm } from "../form/setting_form.tsx";
import { Button } from "../parts/button.tsx";
import { copy, download } from "../parts/export.ts";
import { bytes } from "../parts/format.ts";
import { formatted, hexDump } from "./body_text.ts";
import { Listing } from "./listing.tsx";

/** More would be slow to lay out, and nobody reads it here. */
const SHOWN_CHARACTERS = 50_000;
const SHOWN_BYTES = 512;
const SHOWN_FIELDS = 200;

interface Props {
  side: "Request" | "Response";
  body: CapturedBody | null;
  headers: Entry["requestHeaders"];
  /** How much of it has passed, whether or not that was captured. */
  passed: number | null;
}

export function Body({ side, body, headers, passed }: Props): VNode | null {
  const title = `${side} body`;
  if (!body && !passed) return null;
  if (!body) {
    return (
      <>
        <h3>{title}</h3>
        <p class="muted">
          {bytes(passed!)}, not kept. It takes <code>capture.bodyBytes</code>{" "}
          in the config, and the instance that served it.{" "}
          <button type="button" class="link" onClick={() => openSettingForm("capture")}>Set what is kept</button>
        </p>
      </>
    );
  }
  const { text, base64, size, truncated, note } = body;
  const [what, isEmpty] = [`the ${title.toLowerCase()}`, !text && !base64];
  const save = (): void =>
    download(`${side.toLowerCase()}.bin`, new Blob([Uint8Array.from(atob(base64!), (byte) => byte.charCodeAt(0))]));
  const coding = headers["content-encoding"];
  return (
    <section class="body" aria-label={title}>
      <div class="body-head">
        <h3>{title}</h3>
        <span class="muted small">
          {[size > 0 && bytes(size), base64 && "binary", coding && `sent as ${coding}`].filter(Boolean).join(" · ")}
        </span>
        {text && <Button icon="copy" look="quiet" label={`Copy ${what}`} onClick={() => copy(text, what)} />}
        {base64 && <Button icon="download" look="quiet" label={`Download ${what}`} onClick={save} />}
      </div>
      {(truncated || note) && (
        <p class="muted small">
          {isEmpty ? "It cannot be shown" : truncated ? "Only its start is here" : "It is shown as it came"}
          {note && `: ${note}`}.
        </p>
      )}
      {!isEmpty && <Content body={body} type={String(headers["content-type"])} />}
    </section>
  );
}

function Content({ body: { text, base64, truncated }, type }: { body: CapturedBody; type: string }): VNode {
  const [whole, limit] = text === undefined ? [atob(base64!), SHOWN_BYTES] : [text, SHOWN_CHARACTERS];
  const isCut = whole.length > limit;
  const shown = useMemo(
    () => text === undefined ? hexDump(whole.slice(0, limit)) : formatted(text.slice(0, limit), truncated || isCut),
    [text, base64],
  );
  const fields = /urlencoded/i.test(type) && !isCut && /^[^\s{[=]+=\S*$/.test(text ?? "") &&
    [...new URLSearchParams(text)];
  if (fields && fields.length <= SHOWN_FIELDS) return <Listing lines={fields} />;
  return (
    <>
      <pre class={text === undefined ? "hex" : undefined} tabIndex={0}>{shown}</pre>
      {isCut && <p class="muted small">{text === undefined ? "Download" : "Copy"} it for the rest of what was kept.</p>}
    </>
  );
}
