package nettrace

import (
	"context"
	"sync"
	"sync/atomic"
)

// ChaosDial is a connection that an HTTP client is opening. Its dial function may take it to another address than this.
type ChaosDial struct {
	// Address is that of the request's URL.
	Address    string
	ServerName string
	IsTLS      bool
	// MayBeTLS is for a client that settles that only once it is connected.
	MayBeTLS bool
	// IsOver tells the goroutines that inherited it that their own connections are not this one.
	IsOver atomic.Bool
}

// ChaosServer is what a real server's TLS handshake showed.
type ChaosServer struct {
	Certificates [][]byte
	Version      uint16
	HasHTTP2     bool
	// IsPlain tells that it answered with no TLS at all, not even an alert.
	IsPlain bool
	// Obstacle is why the proxy cannot stand in for it, if it cannot.
	Obstacle string
}

// ChaosInspect is set by crypto/tls, which net cannot import. It gives nil if nothing listens at the address.
var ChaosInspect func(ctx context.Context, address, serverName string) *ChaosServer

// ChaosRedirected holds the *ChaosServer, or a nil one, of each redirected connection that has its handshake ahead. The key is
// what LocalAddr gives: a pointer, which is the same through any wrapper, and never the same for two connections.
var ChaosRedirected sync.Map
