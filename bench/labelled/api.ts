// The API that the labelled clients call. It keeps no state, so their trials can share it.

const ANSWERS: Record<string, unknown> = {
  "/charges": { id: 1 },
  "/receipts/1": { paid: true },
  "/items?page=1": { items: [1, 2], next: 2 },
  "/items?page=2": { items: [3] },
  "/permissions/1": { allowed: true },
  "/permissions/2": { allowed: false },
  "/keys": { keys: ["k1"] },
  "/graphql": { data: { cart: [1, 2] } },
  "/stock": { count: 3 },
  "/blocked": ["mal"],
  "/products/_search": { hits: ["mug"] },
};

const REPLY = [..."it ships on Monday".split(" ").map((word) => JSON.stringify({ word })), "[DONE]"];

export function serveApi(): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    await request.arrayBuffer().catch(() => {});
    const { pathname, search } = new URL(request.url);
    if (pathname !== "/v1/chat/completions") return Response.json(ANSWERS[pathname + search] ?? { done: true });
    const events = REPLY.map((data) => `data: ${data}\n\n`).join("");
    return new Response(events, { headers: { "content-type": "text/event-stream" } });
  });
}
