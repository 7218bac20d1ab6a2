import * as z from "zod";
import type { Target } from "../../net/http/target.ts";
import { wildcard } from "./wildcard.ts";

const PATTERN = /^(\[[\da-f:.]+\]|[\w*-]+(?:\.[\w*-]+)*)(?::(\d{1,5}))?$/;

/** Some hosts, such as `api.example.com`, `*.example.com` or `localhost:4000`. */
export interface HostPattern {
  /** With no brackets around an IPv6 address. */
  readonly hostname: string;
  /** Without it, any port. */
  readonly port?: number;
  fits(site: Pick<Target, "hostname" | "port">): boolean;
}

export function hostPattern(): z.ZodString {
  const error = 'expected a host in ASCII and with no path, such as api.example.com, "*.example.com" or localhost:4000';
  return z.string(error).refine(isHostPattern, error).meta({ "x-kind": "host" });
}

export function isHostPattern(text: string): boolean {
  const [, name, port = "80"] = PATTERN.exec(text) ?? [];
  return name !== undefined && Number(port) > 0 && URL.canParse(`http://${name.includes("*") ? "any" : name}:${port}`);
}

/** Whether a wildcard stands in its last two labels, and so reaches beyond one owner's domain. */
export function coversDomains(hostname: string): boolean {
  return hostname.split(".").slice(-2).some((label) => label.includes("*"));
}

export function parseHostPattern(text: string): HostPattern {
  const [, name, digits] = PATTERN.exec(text)!;
  // A request's address is in the form that a URL gives it, so this one has to be too.
  const hostname = name.includes("*") ? name : new URL(`http://${name}`).hostname.replace(/[[\]]/g, "");
  const port = digits === undefined ? undefined : Number(digits);
  const fitsName = wildcard(hostname);
  return {
    hostname,
    port,
    fits: (site) => (port ?? site.port) === site.port && fitsName(site.hostname.replace(/\.$/, "")),
  };
}
