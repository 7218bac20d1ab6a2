import type { ServerHttp2Session } from "node:http2";

/** How often a session is looked at, within the time that a head may take. */
const LOOKS = 10;

/**
 * Calls `tooSlow` if a request's head takes over `headMs`. The runtimes tell of a stream only once its head is whole, but
 * count it from its start. They also count one that they have refused, so the client is sent a PING, which it can answer
 * only outside a head (RFC 9113, 4.3).
 */
export function timeHeads(session: ServerHttp2Session, headMs: number, tooSlow: () => void): void {
  let lastWhole = 0;
  let deadline: ReturnType<typeof setTimeout> | undefined;
  const isPast = (id: number): void => {
    if (id <= lastWhole) return;
    lastWhole = id;
    deadline = void clearTimeout(deadline);
  };
  const looking = setInterval(() => {
    const begun = session.destroyed ? 0 : session.state.lastProcStreamID ?? 0;
    if (begun <= lastWhole || deadline !== undefined) return;
    deadline = setTimeout(tooSlow, headMs);
    session.ping((error) => error || isPast(begun));
  }, headMs / LOOKS);
  session.on("stream", ({ id }) => isPast(id!)).on("close", () => {
    clearInterval(looking);
    clearTimeout(deadline);
  });
}
