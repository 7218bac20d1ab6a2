import { DEFAULT_PORT } from "../server.ts";
import type { Flags } from "./flags.ts";

export function hostOf({ host, onDeploy }: Flags): string | undefined {
  return host ?? (onDeploy ? "0.0.0.0" : undefined);
}

export function portOf({ port, fallbackPort }: Flags, configured: number | undefined): number {
  return port ?? configured ?? fallbackPort ?? DEFAULT_PORT;
}
