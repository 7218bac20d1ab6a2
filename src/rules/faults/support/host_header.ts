import type { Path } from "../../../base/shared/config_path.ts";
import type { Privilege } from "../fault.ts";

/** Another `Host` can reach another site behind the same address, so setting one takes a privilege. */
export function hostPrivileges(headers: Record<string, string | string[]> | undefined, path: Path): Privilege[] {
  return Object.entries(headers ?? {})
    .filter(([name]) => name.toLowerCase() === "host")
    .map(([name, value]) => ({ kind: "setting", value: `Host: ${value}`, path: [...path, name] }));
}
