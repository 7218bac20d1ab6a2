/** Writes `get  /x` as `GET /x`. */
export function tidyRouteKey(key: string): string {
  return key.trim().replace(/^([A-Za-z-]+)\s+/, (_, method: string) => `${method.toUpperCase()} `);
}
