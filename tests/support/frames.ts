// HTTP/2 frame by frame, for what no library would send, and for what libraries hide: how exactly a stream ended.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import net from "node:net";
import { until } from "./clients.ts";
import { listening } from "./upstreams.ts";

export const PREFACE = Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");

const TYPES = ["DATA", "HEADERS", "PRIORITY", "RST", "SETTINGS", "PUSH", "PING", "GOAWAY", "WINDOW", "CONTINUATION"];

const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer).swap32();

export function frame(type, flags, id, payload = "") {
  const head = Buffer.concat([words(Buffer.byteLength(payload)).subarray(1), Buffer.of(TYPES.indexOf(type), flags)]);
  return Buffer.concat([head, words(id), Buffer.from(payload)]);
}

const MAX_FRAME_BYTES = 16_384;

/** A string after its length (RFC 7541, 5.1 and 5.2). */
function literal(text) {
  const length = [Math.min(text.length, 127)];
  for (let rest = text.length - 127; rest >= 0; rest = rest < 128 ? -1 : rest >> 7) {
    length.push(rest < 128 ? rest : rest % 128 + 128);
  }
  return Buffer.concat([Buffer.from(length), Buffer.from(text, "latin1")]);
}

export function headers(id, fields, isLast = false) {
  const block = Buffer.concat(Object.entries(fields).flatMap((pair) => [Buffer.of(0), ...pair.map(literal)]));
  const frames = [];
  for (let at = 0; at === 0 || at < block.length; at += MAX_FRAME_BYTES) {
    const flags = (at + MAX_FRAME_BYTES >= block.length ? 4 : 0) | Number(at === 0 && isLast);
    frames.push(frame(at === 0 ? "HEADERS" : "CONTINUATION", flags, id, block.subarray(at, at + MAX_FRAME_BYTES)));
  }
  return Buffer.concat(frames);
}

export const request = (id, path, fields = {}, isLast = true) =>
  headers(id, { ":method": "GET", ":scheme": "http", ":authority": "a", ":path": path, ...fields }, isLast);
export const data = (id, bytes, isLast = false) => frame("DATA", Number(isLast), id, bytes);
export const reset = (id, code) => frame("RST", 0, id, words(code));
export const goaway = (lastId, code = 0) => frame("GOAWAY", 0, 0, words(lastId, code));
export const SETTINGS = frame("SETTINGS", 0, 0);

/** `story(id)` is what has come on a stream, such as "HEADERS abc END"; stream 0 has GOAWAY and the socket's ending. */
function wireOn(socket, skip, onFrame = () => {}) {
  const stories = new Map();
  const tell = (id, word) => stories.set(id, [...stories.get(id) ?? [], word]);
  const wire = {
    socket,
    write: (...frames) => socket.write(Buffer.concat(frames)),
    story: (id) => (stories.get(id) ?? []).join(" "),
    ended: (id) =>
      until(() => /END|RST|FIN|ECONNRESET|EPIPE/.test(wire.story(id)) && wire.story(id), `stream ${id} to end`),
  };
  let rest = Buffer.alloc(0);
  socket.on("end", () => tell(0, "FIN")).on("error", ({ code }) => tell(0, code)).on("data", (bytes) => {
    rest = Buffer.concat([rest, bytes]);
    for (let end; rest.length >= skip + 9 && rest.length >= (end = skip + 9 + rest.readUIntBE(skip, 3)); skip = 0) {
      const [type, flags, id] = [TYPES[rest[skip + 3]], rest[skip + 4], rest.readUInt32BE(skip + 5)];
      const payload = rest.subarray(skip + 9, end);
      const isLast = (type === "DATA" || type === "HEADERS") && flags % 2 === 1;
      rest = rest.subarray(end);
      if (type === "SETTINGS" && flags === 0) wire.write(frame("SETTINGS", 1, 0));
      if (type === "PING" && flags === 0) wire.write(frame("PING", 1, 0, payload));
      if (type === "HEADERS") tell(id, type);
      if (type === "DATA" && payload.length > 0) tell(id, payload.toString("latin1"));
      if (type === "RST" || type === "GOAWAY") tell(id, `${type}(${payload.readUInt32BE(type === "RST" ? 0 : 4)})`);
      if (isLast) tell(id, "END");
      onFrame(wire, { type, id, isLast });
    }
  });
  return wire;
}

export async function frameClient(t, port, opening = [PREFACE, SETTINGS]) {
  const socket = net.connect({ port, host: "127.0.0.1", noDelay: true });
  t.defer(() => socket.destroy());
  await once(socket, "connect");
  const wire = wireOn(socket, 0);
  wire.write(...opening);
  return wire;
}

/** `onFrame` also gets the number of the connection, from 0. */
export async function frameUpstream(t, onFrame) {
  const wires = [];
  const server = net.createServer((socket) => {
    const index = wires.length;
    wires.push(wireOn(socket, PREFACE.length, (wire, frame) => onFrame(wire, frame, index)));
    socket.write(SETTINGS);
  });
  return { ...await listening(t, server), wires };
}
