// nock 15 and msw 3 stand in for every socket, and open a second one for a call that they let through.
import type { Connection } from "../sockets/connection.ts";
import type { ConnectOptions } from "../sockets/opening.ts";
import { scope } from "./scope.ts";

type Place = Pick<Connection, "host" | "port">;

export const LET_THROUGH = "a mock stands in for its socket, and lets calls to that host through";

const reached = new Set<string>();
let hasSeenMock = false;

const placeOf = ({ host, port }: Place) => `${host} ${port}`;

/** Gives whether a socket is a mock's, which connects to nothing. */
export function noteSocket(connection: Connection, { lookup }: ConnectOptions): boolean {
  const isMock = lookup?.name === "mockLookup";
  hasSeenMock ||= isMock;
  if (isMock) Object.assign(connection, { isMock, obstacle: "a mock stands in for its socket" });
  else if (hasSeenMock) reached.add(placeOf(connection));
  return isMock;
}

/** Whether a real server may have answered on this mock's socket. */
export function mayBeReal(connection: Place): boolean {
  return reached.has(placeOf(connection));
}

/** The socket that `open` leads to is a real one. */
export function pastMocks<Result>(open: () => Result): Result {
  const context = Reflect.get(scope(), "__MSW_INTERNAL_CONNECTION_CONTEXT");
  return context ? context.run(open) : open();
}
