// Code that a client's runtime loads at start-up, for the SDKs that no variable reaches.

/**
 * Node's SDKs bring agents of their own, which ignore proxy variables, as `fetch` does before Node 24. All of them end in
 * a socket, so this leads the web ports of intercepted hosts to the proxy, which knows the host by `Host`.
 */
export const NODE_HOOK: string = String
  .raw`// Written by chaos-edge: connects to the proxy in place of the hosts that it intercepts.
if (!process.versions.deno && !process.versions.bun && process.env.CHAOS_INTERCEPTED) {
  const { Socket } = require("node:net");
  const [proxy, ...patterns] = process.env.CHAOS_INTERCEPTED.split(" ");
  const { hostname, port } = new URL(proxy);
  const address = { host: hostname.replace(/[[\]]/g, ""), port: Number(port || 80), lookup: undefined, family: undefined };
  const tests = patterns.map((pattern) => {
    const [, name, only] = /^\[?(.*?)\]?(?::(\d+)|:\*)?$/.exec(pattern);
    const fits = new RegExp("^" + name.replaceAll(".", "\\.").replaceAll("*", ".*") + "\\.?$", "i");
    const isLoopback = /^((.+\.)?localhost\.?|127[.\d]+|::1)$/i;
    return (host, port) =>
      fits.test(host) && (only ? port === Number(only) : (port === 443 || port === 80) && !isLoopback.test(host));
  });
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...args) {
    // net.connect hands its arguments over as one marked array.
    const given = Array.isArray(args[0]) ? args[0] : args;
    const options = given[0];
    if (typeof options?.host === "string" && tests.some((test) => test(options.host, Number(options.port)))) {
      given[0] = { ...options, ...address };
    }
    return connect.apply(this, args);
  };
}
`;

/** Some of Python's SDKs, Stripe's among them, trust only a bundle of their own. This adds the CA to whichever is loaded. */
export const PYTHON_HOOK: string = `# Written by chaos-edge: adds its CA to every bundle that a TLS client loads.
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


class _TrustOnImport:
    """Waits for ssl to be imported, since gevent has to come before that."""

    def find_spec(self, name, path=None, target=None):
        if name != "ssl":
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        run = spec.loader.exec_module

        def exec_module(ssl):
            run(ssl)
            load = ssl.SSLContext.load_verify_locations

            def load_verify_locations(self, *args, **kwargs):
                load(self, *args, **kwargs)
                ca = os.path.join(_HERE, os.pardir, "ca.pem")
                if os.path.exists(ca):
                    load(self, ca)

            ssl.SSLContext.load_verify_locations = load_verify_locations

        spec.loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, _TrustOnImport())

# The sitecustomize that this one hides still has to run.
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _HERE]
_self = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    sys.modules["sitecustomize"] = _self
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
`;
