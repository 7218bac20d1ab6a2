import { once } from "node:events";
import net, { type AddressInfo, type Socket } from "node:net";
import * as z from "zod";
import {
  type MockQuestion,
  mockQuestion,
  type MockReply,
  type RouteAnswer,
  type RouteQuestion,
} from "../probes/protocol.ts";

/** Room for a mocked call and its answer. */
const MAX_QUESTION_BYTES = 24 * 1024 * 1024;

const routeQuestion: z.ZodType<RouteQuestion> = z.object({
  host: z.string(),
  port: z.int(),
  tls: z.boolean(),
  asProxy: z.boolean().optional(),
});

const question = z.union([mockQuestion, routeQuestion]);

export interface RoutePort {
  readonly port: number;
  close(): void;
}

/** Answers the probes' questions. If one cannot be, `onError` hears why, and its client is left to connect by itself. */
export async function openRoutePort(
  answer: (question: RouteQuestion | MockQuestion) => Promise<RouteAnswer | MockReply>,
  onError: (error: unknown) => void,
): Promise<RoutePort> {
  const sockets = new Set<Socket>();
  const answerLine = async (line: string): Promise<object> => await answer(question.parse(JSON.parse(line)));
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    let text = "";
    const received = async (more: string): Promise<void> => {
      text += more;
      if (!more.includes("\n") && text.length <= MAX_QUESTION_BYTES) return;
      socket.off("data", received).off("end", leave);
      const route = await answerLine(text.split("\n")[0]).catch((error) => (onError(error), {}));
      socket.end(`${JSON.stringify(route)}\n`, leave);
    };
    const leave = (): void => void socket.destroy();
    sockets.add(socket);
    socket.setEncoding("utf8").on("data", received).on("end", leave).on("error", leave);
    socket.on("close", () => sockets.delete(socket));
  });
  await once(server.listen({ host: "127.0.0.1", port: 0 }), "listening");
  server.on("error", onError);
  return {
    port: (server.address() as AddressInfo).port,
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
