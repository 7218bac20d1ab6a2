import type { Dialect } from "./dialect.ts";

/** SOAP 1.1 names the action in a header, and 1.2 in the media type. It is a URI, whose last part is the name. */
export const soap: Dialect = {
  operations({ headers }) {
    const action = headers.get("soapaction") ??
      /^application\/soap\+xml.*?[; ]action=("[^"]*|[^;]*)/i.exec(headers.get("content-type") ?? "")?.[1];
    const name = action?.replaceAll('"', "").split(/[/#:]/).at(-1)?.trim();
    return name ? [{ name }] : undefined;
  },
};
