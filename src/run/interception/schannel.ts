// On Windows, curl and git leave TLS to the system's Schannel. They then ignore the variables that name a bundle, and curl
// refuses a certificate that names no revocation list, as ours do not.
import { join } from "node:path";
import type { Environment } from "../probes/language.ts";

/** Where curl looks for the user's own settings, in its order. */
export function curlrcPaths({ CURL_HOME, XDG_CONFIG_HOME, HOME, USERPROFILE, APPDATA }: Environment): string[] {
  const within = (folder: string | undefined, names = [".curlrc", "_curlrc"]): string[] =>
    folder ? names.map((name) => join(folder, name)) : [];
  const homes = [HOME, USERPROFILE, APPDATA].flatMap((folder) => within(folder));
  return [...within(CURL_HOME), ...within(XDG_CONFIG_HOME, ["curlrc"]), ...homes];
}

/** The user's `own` settings, and then ours. A revoked certificate is still refused. */
export function curlrcWith(bundle: string, own: string): string {
  return `${own}\ncacert = ${JSON.stringify(bundle)}\nssl-revoke-best-effort\n`;
}

export function schannelVariables(curlHome: string, env: Environment): Record<string, string> {
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    CURL_HOME: curlHome,
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: "http.schannelUseSSLCAInfo",
    [`GIT_CONFIG_VALUE_${count}`]: "true",
  };
}
