// An upstream for what nginx cannot do by itself: a WebSocket echo, and large bodies that never touch the disk.
import { blocks, fingerprint, HELLO } from "./payloads.ts";

Deno.serve({ hostname: "127.0.0.1", port: Number(Deno.args[0]), tcpBacklog: 8192 }, async (request) => {
  const [, action, bytes] = new URL(request.url).pathname.split("/");
  if (action === "echo" && request.headers.has("upgrade")) {
    const { socket, response } = Deno.upgradeWebSocket(request, { idleTimeout: 0 });
    socket.onmessage = ({ data }) => socket.send(data);
    return response;
  }
  if (action === "download") {
    const headers = { "content-length": bytes, "content-type": "application/octet-stream" };
    return new Response(ReadableStream.from(blocks(Number(bytes))), { headers });
  }
  return new Response(action === "upload" ? await fingerprint(request.body ?? []) : HELLO);
});
