// Scripted HTTP/1.1 on bare sockets at both ends, for what no HTTP library would let a test choose.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { Parser } from "../../src/base/runtime/http_parser.ts";
import { sleep } from "./clients.ts";
import { listening } from "./upstreams.ts";

const lines = (fields) => fields.map(([name, value]) => `${name}: ${value}\r\n`).join("");

function messageText(firstLine, { headers, framing, chunks, trailers }, hasBody = true) {
  const body = chunks.join("");
  const framed = { length: [["Content-Length", body.length]], chunked: [["Transfer-Encoding", "chunked"]] }[framing];
  const head = `${firstLine}\r\n${lines([...headers, ...framed ?? []])}\r\n`;
  if (!hasBody || framing === "none") return head;
  if (framing !== "chunked") return head + body;
  const sized = chunks.map((chunk) => `${chunk.length.toString(16)};x=y\r\n${chunk}\r\n`).join("");
  return `${head}${sized}0\r\n${lines(trailers)}\r\n`;
}

/** Writes text in packets that end at these places. */
async function writeSplit(socket, text, places) {
  let start = 0;
  for (const end of places.map((place) => place % text.length).sort((a, b) => a - b)) {
    // An empty write stalls a TLS socket on Deno.
    if (end === start) continue;
    socket.write(Buffer.from(text.slice(start, start = end), "latin1"));
    await sleep(1);
  }
  socket.write(Buffer.from(text.slice(start), "latin1"));
}

/** Reads a socket's messages. Once `isRaw` is set, the rest goes to `onRaw`. */
function readMessages(socket, reads, { onHead, onEnd, onRaw }) {
  const reader = { isRaw: false };
  let message;
  const parser = new Parser(reads, {
    onHead: (head) => onHead(message = { ...head, body: "" }),
    onBody: (chunk) => message.body += chunk.toString("latin1"),
    onEnd: (trailers) => onEnd(Object.assign(message, { trailers })),
  });
  socket.setNoDelay(true).on("end", () => parser.finish()).on("close", () => parser.close()).on("data", (data) => {
    while (!reader.isRaw && data.length > 0) {
      const taken = parser.feed(data);
      if (typeof taken !== "number") return socket.destroy(taken);
      data = data.subarray(taken);
    }
    if (data.length > 0) onRaw(data.toString("latin1"));
  });
  return reader;
}

export const GREETING = "HTTP/1.1 200 Not HTTP\r\n\r\n\x00\xff";

const hasBody = (method, status) => method !== "HEAD" && status >= 200 && status !== 204 && status !== 304;

/**
 * An upstream, and `play`, which takes a port through a list of turns and gives what each end saw. A turn is a `request`
 * and its `response`. The last may be HTTP/1.0, end with the connection, or switch to a protocol that echoes. With `keys`,
 * the upstream speaks TLS.
 */
export async function startConversations(t, keys) {
  let scene;
  const server = (keys ? tls : net).createServer({ ...keys }, (socket) => {
    socket.on("error", () => {});
    let writing = Promise.resolve();
    const write = (text, places = []) => writing = writing.then(() => writeSplit(socket, text, places));
    const turnOf = ({ headers }) => scene.turns[headers[headers.indexOf("X-Turn") + 1]];
    const respond = ({ isOld, method }, { response }) => {
      const framing = isOld && response.framing === "chunked" ? "close" : response.framing;
      const headers = framing === "close" ? [...response.headers, ["Connection", "close"]] : response.headers;
      const interim = isOld ? [] : response.interim.map((fields) => `HTTP/1.1 103 Early Hints\r\n${lines(fields)}\r\n`);
      const first = `HTTP/1.1 ${response.status} ${response.reason}`;
      const final = messageText(first, { ...response, framing, headers }, hasBody(method, response.status));
      write(interim.join("") + final, response.places).then(() => framing === "close" && socket.end());
    };
    const reader = readMessages(socket, "requests", {
      onHead(request) {
        if (request.headers.includes("Expect") && !request.isOld) write("HTTP/1.1 100 Continue\r\n\r\n");
        if (turnOf(request).response.isEarly) respond(request, turnOf(request));
      },
      onEnd(request) {
        const turn = turnOf(request);
        scene.requests[scene.turns.indexOf(turn)] = request;
        scene.changed();
        reader.isRaw = turn.response.status === 101;
        const switched = `HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: ${turn.request.upgrade}\r\n\r\n`;
        if (reader.isRaw) write(switched + GREETING, turn.response.places);
        else if (!turn.response.isEarly) respond(request, turn);
      },
      onRaw: write,
    });
  });

  async function play(port, turns, isPipelined, isSecure) {
    const seen = scene = { turns, requests: [], responses: [], echoed: "", changed() {} };
    const place = { port, host: "127.0.0.1", allowHalfOpen: true };
    const socket = isSecure ? tls.connect({ ...place, rejectUnauthorized: false }) : net.connect(place);
    let failure;
    const fail = (error) => (failure = error, seen.changed());
    const timer = setTimeout(fail, 20_000, new Error("the conversation stalled"));
    const until = async (test) => {
      while (!test()) {
        if (failure) throw failure;
        await new Promise((resolve) => seen.changed = resolve);
      }
    };
    const finals = () => seen.responses.filter(({ status }) => status >= 200 || status === 101).length;
    const reader = readMessages(socket.on("error", fail), "responses", {
      onHead: ({ status }) => !hasBody(turns[finals()].request.method, status),
      onEnd(response) {
        seen.responses.push(response);
        reader.isRaw = response.status === 101;
        seen.changed();
      },
      onRaw: (text) => (seen.echoed += text, seen.changed()),
    });
    try {
      await once(socket, isSecure ? "secureConnect" : "connect");
      for (const [i, { request, response }] of turns.entries()) {
        const headers = [["Host", "h"], ["X-Turn", i], ...request.headers];
        if (request.expects) headers.push(["Expect", "100-continue"]);
        if (request.upgrade) headers.push(["Connection", "Upgrade"], ["Upgrade", request.upgrade]);
        const text = messageText(`${request.method} ${request.path} HTTP/${request.version}`, { ...request, headers });
        await writeSplit(socket, response.status === 101 ? text + GREETING : text, request.places);
        if (!isPipelined) await until(() => finals() > i);
      }
      const echo = turns.at(-1).response.status === 101 ? 2 * GREETING.length : 0;
      await until(() => finals() === turns.length && turns.every((_, i) => seen.requests[i]));
      await until(() => seen.echoed.length >= echo);
      return seen;
    } finally {
      clearTimeout(timer);
      socket.destroy();
    }
  }
  return { ...await listening(t, server, keys ? "https" : "http"), play };
}
