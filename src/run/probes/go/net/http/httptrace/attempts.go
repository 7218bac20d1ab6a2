package httptrace

import (
	"context"
	"internal/nettrace"
	"net"
	"runtime"
	"strings"
)

// chaosTrace adds to the request's own trace, for the transports alone. Each of them, x/net's too, calls GotConn once for
// each attempt, on the caller's goroutine. The request is not copied, since CancelRequest knows it by its address.
func chaosTrace(ctx context.Context) *ClientTrace {
	call := nettrace.ChaosCurrent().Call
	if call == nil || call.Goroutine != runtime.ChaosGoroutineID() || !chaosIsTransport(nettrace.ChaosHookedCaller()) {
		return nil
	}
	call.ReachedTransport.Store(true)
	var own ClientTrace
	if found, _ := ctx.Value(clientEventContextKey{}).(*ClientTrace); found != nil {
		own = *found
	}
	trace := own
	trace.GetConn = func(address string) {
		call.IsConnecting = true
		if own.GetConn != nil {
			own.GetConn(address)
		}
	}
	trace.GotConn = func(info GotConnInfo) {
		call.Attempt(chaosLocalPort(info.Conn))
		if own.GotConn != nil {
			own.GotConn(info)
		}
	}
	return &trace
}

func chaosIsTransport(function string) bool {
	return function == "net/http.(*Transport).roundTrip" ||
		strings.HasSuffix(function, "traceGetConn") || strings.HasSuffix(function, "traceGotConn")
}

func chaosLocalPort(conn net.Conn) int {
	defer nettrace.ChaosGuard()
	return net.ChaosPortOf(conn.LocalAddr())
}
