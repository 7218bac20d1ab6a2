if (!self.registration) fetch("/elsewhere").then(({ status }) => postMessage(status));

self.onactivate = () => self.clients.claim();
self.onfetch = (event) => {
  event.respondWith(event.request.url.endsWith("/cached") ? new Response("cached") : fetch(event.request));
};
