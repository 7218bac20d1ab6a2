import { formatPath, type Path } from "../../base/shared/config_path.ts";
import type { TlsFiles } from "../../net/tls/client_context.ts";
import { type HttpProxy, parseProxy } from "../../net/upstream/http_proxy.ts";
import { ConfigError } from "../config/error.ts";
import type { UpstreamOptions } from "../config/schema.ts";
import { readTlsFiles, UnfitFile } from "../config/tls_files.ts";

/** How an upstream is called: a config's `upstream`, with its files read. */
export interface Upstream extends Omit<UpstreamOptions, "cert" | "key" | "ca" | "proxy"> {
  readonly files?: TlsFiles;
  /** The same without the proxy's own certificate, for a host that it was not meant for. */
  readonly roots?: TlsFiles;
  readonly proxy?: HttpProxy;
}

/** Throws `ConfigError` if a file has gone bad since the config was validated. */
export function compileUpstream(options: UpstreamOptions | undefined, path: Path): Upstream | undefined {
  if (!options) return undefined;
  const { cert, key, ca, proxy, ...rest } = options;
  try {
    const files = readTlsFiles({ cert, key, ca });
    const roots = cert === undefined ? files : readTlsFiles({ ca });
    return { ...rest, files, roots, proxy: proxy === undefined ? undefined : parseProxy(proxy) };
  } catch (error) {
    if (!(error instanceof UnfitFile)) throw error;
    throw new ConfigError([{ path: formatPath([...path, error.option]), message: error.message }]);
  }
}
