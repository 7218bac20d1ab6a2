// Gets /NAME from each host in the arguments, in every way that ignores the proxy variables.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import process from "node:process";

const ask = (socket, host, port, name) => {
  socket.write(`GET /${name} HTTP/1.1\r\nhost: ${host}:${port}\r\nconnection: close\r\n\r\n`);
  return once(socket.resume(), "close");
};

const SOCKETS = {
  positional: (host, port, name) => ask(new net.Socket().connect(port, host), host, port, name),
  callback: (host, port, name) =>
    new Promise((resolve, reject) => {
      const socket = new net.Socket().on("error", reject);
      socket.connect(`${port}`, host, () => resolve(ask(socket, host, port, name)));
    }),
  async reconnected(host, port, name) {
    const socket = net.connect(port, host);
    await once(socket, "connect");
    await once(socket.destroy(), "close");
    socket.connect({ host, port });
    await once(socket, "connect");
    await ask(socket, host, port, name);
  },
};

const CLIENTS = {
  async agent(host, port, name) {
    const [response] = await once(http.get({ host, port, path: `/${name}`, agent: new http.Agent() }), "response");
    response.resume();
  },
  fetch: async (host, port, name) => await (await fetch(`http://${host}:${port}/${name}`)).text(),
};

for (const place of process.argv.slice(2)) {
  const [host, port] = place.split(":");
  for (const [name, get] of Object.entries(port === "8080" ? CLIENTS : { ...SOCKETS, ...CLIENTS })) {
    console.log(`${place}/${name}`);
    await get(host, Number(port), name).catch((error) => console.log(`${error}`));
  }
}
