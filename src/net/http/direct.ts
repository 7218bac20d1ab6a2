/**
 * Options for a socket that the proxy opens. Started among another proxy's variables, or its own from an earlier start, it
 * has the Node hook loaded, which would lead the socket back; the hook leaves these alone.
 */
export const DIRECT = { chaosDirect: true };
