package tls

import (
	"context"
	"errors"
	"internal/nettrace"
	"io"
	"net"
	"time"
)

func init() { nettrace.ChaosInspect = chaosInspect }

// A server that never shakes hands is left to the client's own time limit after this long.
const chaosInspectLimit = 5 * time.Second

func chaosInspect(ctx context.Context, address, serverName string) *nettrace.ChaosServer {
	ctx, cancel := context.WithTimeout(ctx, chaosInspectLimit)
	defer cancel()
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil
	}
	defer raw.Close()
	server := &nettrace.ChaosServer{}
	conn := Client(raw, &Config{
		ServerName: serverName,
		NextProtos: []string{"h2", "http/1.1"},
		// Nothing is sent. The client verifies these certificates in its own handshake, in its own way.
		InsecureSkipVerify: true,
		GetClientCertificate: func(*CertificateRequestInfo) (*Certificate, error) {
			server.Obstacle = "its server asks for a client certificate"
			return &Certificate{}, nil
		},
	})
	if err := conn.HandshakeContext(ctx); err != nil {
		if server.Obstacle == "" {
			var failure *net.OpError
			server.IsPlain = !errors.As(err, &failure) || failure.Op != "remote error"
			server.Obstacle = "its server does not complete a TLS handshake"
		}
		return server
	}
	state := conn.ConnectionState()
	server.Version, server.HasHTTP2 = state.Version, state.NegotiatedProtocol == "h2"
	for _, certificate := range state.PeerCertificates {
		server.Certificates = append(server.Certificates, certificate.Raw)
	}
	// To close with bytes unread is to reset, which a server would log.
	conn.CloseWrite()
	raw.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	io.Copy(io.Discard, raw)
	return server
}
