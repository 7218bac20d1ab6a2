import net from "node:net";
import type { MockQuestion, RouteAnswer, RouteQuestion } from "../../protocol.ts";
import { plan } from "../channel.ts";

/** As it was before the probe, or any mock, replaced it. */
export const { connect } = net.Socket.prototype;

/** Asks chaos-edge where to connect. If it has gone, or `client` closes first, the answer is to go on as planned. */
export function askRoute(question: RouteQuestion, client?: net.Socket): Promise<RouteAnswer> {
  return ask<RouteAnswer>(question, client);
}

/** The reply is empty if there is none. */
export function ask<Reply>(question: RouteQuestion | MockQuestion, client?: net.Socket): Promise<Partial<Reply>> {
  return new Promise<string>((resolve) => {
    const socket = new net.Socket();
    let text = "";
    const finish = () => {
      client?.off("close", finish);
      socket.destroy();
      resolve(text);
    };
    client?.once("close", finish);
    socket.on("data", (data) => (text += data).includes("\n") && finish()).on("error", finish).on("end", finish);
    Reflect.apply(connect, socket, [{ host: "127.0.0.1", port: plan!.routePort }]);
    socket.write(`${JSON.stringify(question)}\n`);
  }).then(JSON.parse).catch(() => ({}));
}
