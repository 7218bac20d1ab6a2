package net

import (
	"context"
	"internal/nettrace"
	"strconv"
	"strings"
)

// chaosIsNamedSocket tells whether a connection is to be led to the proxy, whoever opens it. A host that is named with no
// port may have a database too.
func chaosIsNamedSocket(stack nettrace.ChaosStack, host string, port int) bool {
	if nettrace.ChaosIsNamed(host, strconv.Itoa(port)) {
		return true
	}
	// The proxy takes a loopback name in Host for its own, unless a service has that very port.
	return !chaosIsLocal(host) && nettrace.ChaosIsNamed(host, "0") && (port == 80 || port == 443 || stack.Has(
		"net/http.(*Transport).dial",
		"golang.org/x/net/http2.(*Transport).dial",
		"google.golang.org/grpc/internal/transport.dial",
		"github.com/valyala/fasthttp.",
	))
}

// chaosDialNamed goes to the proxy's own port, where a request's Host tells what it is for.
func (d *Dialer) chaosDialNamed(ctx context.Context, host string, port int) (Conn, error) {
	at := strings.LastIndex(nettrace.ChaosProxy, ":")
	proxyPort, _ := strconv.Atoi(nettrace.ChaosProxy[at+1:])
	return d.chaosDialProxy(ChaosDirect(ctx), "tcp", host, port, nettrace.ChaosProxy[:at], proxyPort)
}
