package net

import (
	"context"
	"internal/nettrace"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// chaosDial connects to the proxy, if this connection is an HTTP client's and the proxy wants it. It sits below a program's
// own dial function, which so gets the real address and can change or refuse it.
func (d *Dialer) chaosDial(ctx context.Context, network, address string) (conn Conn, isRedirected bool, err error) {
	if !runtime.ChaosIsOn && nettrace.ChaosProxy == "" {
		return nil, false, nil
	}
	if ctx == nil || ctx.Value(chaosDirectKey{}) != nil || !strings.HasPrefix(network, "tcp") {
		return nil, false, nil
	}
	host, digits, _ := SplitHostPort(address)
	port, _ := strconv.Atoi(digits)
	stack := nettrace.ChaosOwnStack()
	if port <= 0 || port > 65535 || stack.Has("net.(*Resolver).") || "http://"+address == nettrace.ChaosPlan.ProxyURL {
		return nil, false, nil
	}
	isNamed := chaosIsNamedSocket(stack, host, port)
	if !runtime.ChaosIsOn {
		if isNamed {
			conn, err = d.chaosDialNamed(ctx, host, port)
		}
		return conn, isNamed, err
	}
	dial := chaosDialOf(stack, address, isNamed)
	if dial == nil {
		nettrace.ChaosEmit("port", nettrace.ChaosFields{"port": port, "listens": false})
		return nil, false, nil
	}
	if host == "" {
		host = "127.0.0.1"
	}
	route := chaosRouteOf(ctx, dial, host, port)
	if route.port == 0 {
		return nil, false, nil
	}
	conn, err = d.chaosDialProxy(ChaosDirect(ctx), network, host, port, "", route.port)
	if err != nil {
		chaosDecline(ChaosDirect(context.Background()), route.port)
	} else if route.isTLS {
		nettrace.ChaosRedirected.Store(conn.LocalAddr(), route.server)
	}
	return conn, true, err
}

// chaosDialOf is nil for a connection that will not start with a request that the probe sees, unless its host is named.
func chaosDialOf(stack nettrace.ChaosStack, address string, isNamed bool) *nettrace.ChaosDial {
	host, _, _ := SplitHostPort(address)
	isTLS := stack.Has("crypto/tls.")
	dial := nettrace.ChaosCurrent().Dial
	switch {
	case stack.Has("golang.org/x/net/internal/socks.", "golang.org/x/crypto/ssh."):
		return nil
	case dial != nil && !dial.IsOver.Load():
		return dial
	case stack.Has("google.golang.org/grpc/internal/transport.proxyDial"):
		return nil
	case stack.Has("google.golang.org/grpc/internal/transport.dial", "golang.org/x/net/http2.(*Transport).dial"):
		return &nettrace.ChaosDial{Address: address, ServerName: host, IsTLS: isTLS, MayBeTLS: !isTLS}
	case isNamed:
		// To find out would take a handshake with a local server that may speak anything.
		return &nettrace.ChaosDial{Address: address, ServerName: host, IsTLS: isTLS, MayBeTLS: !chaosIsLocal(host)}
	case stack.Has("github.com/valyala/fasthttp."):
		nettrace.ChaosUnswept("A connection to "+address, "fasthttp has no probe")
	}
	return nil
}

// chaosDialProxy shows the real address to the dialer's control function, to traces, in errors and as the remote address.
// With no proxyHost, the proxy is on loopback.
func (d *Dialer) chaosDialProxy(ctx context.Context, network, host string, port int, proxyHost string, proxyPort int) (Conn, error) {
	real := &TCPAddr{IP: ParseIP(host), Port: port}
	loopback := IPv4(127, 0, 0, 1)
	if network == "tcp6" || real.IP != nil && real.IP.To4() == nil {
		loopback = IPv6loopback
	}
	dialer := *d
	if real.IP == nil && !chaosIsLocal(host) {
		real.IP = d.chaosLookUp(ctx, host)
		if real.IP == nil {
			// The host has a stand-in. Shown the proxy's address, a guard against private ones would refuse it.
			dialer.Control, dialer.ControlContext = nil, nil
		}
	}
	if real.IP == nil {
		real.IP = loopback
	}
	if control := dialer.ControlContext; control != nil {
		dialer.ControlContext = func(ctx context.Context, network, _ string, raw syscall.RawConn) error {
			return control(ctx, network, real.String(), raw)
		}
	}
	if control := dialer.Control; control != nil {
		dialer.Control = func(network, _ string, raw syscall.RawConn) error { return control(network, real.String(), raw) }
	}
	if proxyHost == "" {
		proxyHost = loopback.String()
	}
	conn, err := dialer.DialContext(chaosTraceAs(ctx, real), network, JoinHostPort(proxyHost, strconv.Itoa(proxyPort)))
	if failure, ok := err.(*OpError); ok {
		failure.Addr = real
	}
	if tcp, ok := conn.(*TCPConn); ok {
		tcp.fd.raddr = real
	}
	return conn, err
}

// Only a control function needs a name's address.
func (d *Dialer) chaosLookUp(ctx context.Context, host string) IP {
	if d.Control == nil && d.ControlContext == nil {
		return nil
	}
	if found, _ := d.Resolver.LookupIP(ctx, "ip4", host); len(found) > 0 {
		return found[0]
	}
	return nil
}

func chaosTraceAs(ctx context.Context, real Addr) context.Context {
	trace, _ := ctx.Value(nettrace.TraceKey{}).(*nettrace.Trace)
	if trace == nil {
		return ctx
	}
	shown := *trace
	if trace.ConnectStart != nil {
		shown.ConnectStart = func(network, _ string) { trace.ConnectStart(network, real.String()) }
	}
	if trace.ConnectDone != nil {
		shown.ConnectDone = func(network, _ string, err error) {
			if failure, ok := err.(*OpError); ok {
				failure.Addr = real
			}
			trace.ConnectDone(network, real.String(), err)
		}
	}
	return context.WithValue(ctx, nettrace.TraceKey{}, &shown)
}

func chaosListen(address *TCPAddr) {
	if runtime.ChaosIsOn && address != nil && address.Port != 0 {
		nettrace.ChaosEmit("port", nettrace.ChaosFields{"port": address.Port, "listens": true})
	}
}
