// Refuses to look up anything but loopback.
const dns = require("node:dns");

const { lookup } = dns;
dns.lookup = (host, ...rest) =>
  ["localhost", "127.0.0.1"].includes(host)
    ? lookup(host, ...rest)
    : queueMicrotask(() => rest.at(-1)(new Error(`offline: ${host}`)));
