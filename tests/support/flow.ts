import { pattern, sleep } from "./clients.ts";

const PIECE = pattern(65536);

/** Writes up to so many bytes for as long as it is let, and counts. `stop` ends the stream after the write under way. */
export function gush(stream, most = 64e6) {
  const flow = { bytes: 0, stop: () => most = 0 };
  const more = () => {
    if (flow.bytes >= most) return void stream.end();
    stream.write(PIECE, (error) => error || (flow.bytes += PIECE.length, more()));
  };
  more();
  return flow;
}

/** How much a flow has written once it gets no further. */
export async function settled(flow) {
  for (let before = -1; flow.bytes === 0 || flow.bytes !== before; await sleep(150)) before = flow.bytes;
  return flow.bytes;
}
