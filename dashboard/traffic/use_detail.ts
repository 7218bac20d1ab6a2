import { useEffect, useState } from "preact/hooks";
import { json, messageOf } from "../state/api.ts";

const REFRESH_MS = 1000;

/** What a route says of one request. It is asked again when `change` changes, and every second while it `isLive`. */
export function useDetail<Detail>(
  route: string,
  { lane, isLive, change }: { lane?: string; isLive: boolean; change: unknown },
): { detail?: Detail; error?: string } {
  const [got, setGot] = useState<{ route: string; detail?: Detail; error?: string }>();
  useEffect(() => {
    let isWanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const load = async (): Promise<void> => {
      const answer = await json<Detail>(route, { query: { lane } })
        .then((detail) => ({ detail, error: undefined }), (error) => ({ error: messageOf(error) }));
      if (!isWanted) return;
      setGot((before) => ({ ...before?.route === route && before, route, ...answer }));
      if (isLive) timer = setTimeout(load, REFRESH_MS);
    };
    void load();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [route, isLive, change]);
  return got?.route === route ? got : {};
}
