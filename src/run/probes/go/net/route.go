package net

import (
	"context"
	"encoding/json"
	"internal/nettrace"
	"strconv"
	"strings"
)

type chaosDirectKey struct{}

// ChaosDirect marks the probe's own connections, which are neither redirected nor reported.
func ChaosDirect(ctx context.Context) context.Context {
	return context.WithValue(ctx, chaosDirectKey{}, true)
}

// chaosAside ends when ctx does, and has none of its values, so that the program's traces see nothing of it.
func chaosAside(ctx context.Context) (context.Context, func()) {
	aside, cancel := context.WithCancel(ChaosDirect(context.Background()))
	stop := context.AfterFunc(ctx, cancel)
	return aside, func() { stop(); cancel() }
}

// chaosAnswer is the RouteAnswer of protocol.ts.
type chaosAnswer struct {
	Port    int
	Service string
}

func chaosAsk(ctx context.Context, host string, port int, isTLS bool) (answer chaosAnswer) {
	err := chaosPut(ctx, map[string]any{"host": host, "port": port, "tls": isTLS}, &answer)
	if err != nil && ctx.Err() == nil {
		nettrace.ChaosNote("A Go client could not ask the proxy where to connect, and went straight to its server.")
	}
	return answer
}

// ChaosAskAside leaves the reply as it is if there is none.
func ChaosAskAside(question, reply any) {
	chaosPut(ChaosDirect(context.Background()), question, reply)
}

func chaosPut(ctx context.Context, question, reply any) error {
	conn, err := chaosDialLoopback(ctx, nettrace.ChaosPlan.RoutePort)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	json.NewEncoder(conn).Encode(question)
	return json.NewDecoder(conn).Decode(reply)
}

type chaosRoute struct {
	port  int
	isTLS bool
	// server is known only on this machine: any other host is not to get a connection that the program did not make.
	server *nettrace.ChaosServer
}

// chaosRouteOf has no port if the client is to connect as it meant to.
func chaosRouteOf(ctx context.Context, dial *nettrace.ChaosDial, host string, port int) chaosRoute {
	ctx, release := chaosAside(ctx)
	defer release()
	isLocal := chaosIsLocal(host)
	// To trust the CA costs nothing if no handshake follows.
	route := chaosRoute{isTLS: dial.IsTLS || dial.MayBeTLS && !isLocal}
	// A dial function that looks names up by itself, as a DNS cache does, hides the name that the user gave.
	name, wanted, _ := SplitHostPort(dial.Address)
	asked := host
	if !isLocal && ParseIP(host) != nil && !chaosIsLocal(name) && wanted == strconv.Itoa(port) {
		asked = name
	}
	answer := chaosAsk(ctx, asked, port, route.isTLS)
	if answer.Port == 0 && asked != host {
		answer = chaosAsk(ctx, host, port, route.isTLS)
	}
	route.port = answer.Port
	if route.port == 0 || !isLocal || !dial.IsTLS && !dial.MayBeTLS || nettrace.ChaosInspect == nil {
		return route
	}
	address := JoinHostPort(host, strconv.Itoa(port))
	if answer.Service != "stand-in" {
		route.server = nettrace.ChaosInspect(ctx, address, dial.ServerName)
		if route.server == nil || route.server.IsPlain && dial.MayBeTLS {
			return route
		}
	}
	if route.server != nil && route.server.Obstacle != "" {
		if answer.Service == "" {
			nettrace.ChaosGoesOut("https://"+address, route.server.Obstacle)
			chaosDecline(ctx, route.port)
			return chaosRoute{}
		}
		// A host that the user named must never be reached behind the proxy's back.
		route.server = nil
	}
	if !route.isTLS {
		chaosDecline(ctx, route.port)
		route.port, route.isTLS = chaosAsk(ctx, host, port, true).Port, true
	}
	return route
}

// The proxy holds a connection to the server for each answer that it gives, and a gRPC server cannot stop while that is open.
func chaosDecline(ctx context.Context, proxyPort int) {
	if conn, err := chaosDialLoopback(ctx, proxyPort); err == nil {
		conn.Close()
	}
}

func chaosDialLoopback(ctx context.Context, port int) (Conn, error) {
	return new(Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
}

func chaosIsLocal(host string) bool {
	ip := ParseIP(host)
	return host == "" || host == "localhost" || strings.HasSuffix(host, ".localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
