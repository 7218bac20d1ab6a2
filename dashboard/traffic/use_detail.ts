import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../state/api.ts";

const REFRESH_MS = 1000;

/** What `ask` gives of one request. It is asked again when `change` changes, and every second while it `isLive`. */
export function useDetail<Detail>(
  id: number,
  ask: (id: number) => Promise<Detail>,
  { isLive, change }: { isLive: boolean; change: unknown },
): { detail?: Detail; error?: string } {
  const [got, setGot] = useState<{ id: number; detail?: Detail; error?: string }>();
  useEffect(() => {
    let isWanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const load = async (): Promise<void> => {
      const answer = await ask(id)
        .then((detail) => ({ detail, error: undefined }), (error) => ({ error: messageOf(error) }));
      if (!isWanted) return;
      setGot((before) => ({ ...before?.id === id && before, id, ...answer }));
      if (isLive) timer = setTimeout(load, REFRESH_MS);
    };
    void load();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [id, isLive, change]);
  return got?.id === id ? got : {};
}
