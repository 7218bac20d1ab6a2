package tls

import (
	"crypto/x509"
	"internal/nettrace"
	"os"
	"runtime"
	"slices"
	"sync"
)

// The real server's side of each redirected handshake that is under way, by *Conn.
var chaosHandshakes sync.Map

type chaosRealSide struct {
	certificates [][]byte
	verified     []*x509.Certificate
}

// chaosHandshake makes a handshake with the proxy end as one with the real server would. Where that server's certificates
// are known, the client judges those: so one that it does not trust is still refused, and one that it pins still accepted.
func (c *Conn) chaosHandshake() (end func()) {
	server, isRedirected := c.chaosServer()
	// A named host is also reached through a tunnel, or at the proxy's own port.
	if c.config == nil || !isRedirected && !nettrace.ChaosIsNamed(c.config.ServerName, "") {
		return func() {}
	}
	c.config = c.config.Clone()
	if server == nil {
		c.config.RootCAs = chaosWithCA(c.config.RootCAs, isRedirected)
		return func() {}
	}
	if !server.HasHTTP2 {
		c.config.NextProtos = slices.DeleteFunc(slices.Clone(c.config.NextProtos), func(name string) bool { return name == "h2" })
	}
	if c.config.MaxVersion == 0 || c.config.MaxVersion > server.Version {
		c.config.MaxVersion = server.Version
	}
	real := &chaosRealSide{certificates: server.Certificates}
	chaosHandshakes.Store(c, real)
	return func() {
		chaosHandshakes.Delete(c)
		if real.verified != nil {
			c.peerCertificates = real.verified
		}
	}
}

func (c *Conn) chaosServer() (*nettrace.ChaosServer, bool) {
	if !runtime.ChaosIsOn {
		return nil, false
	}
	defer nettrace.ChaosGuard()
	found, ok := nettrace.ChaosRedirected.LoadAndDelete(c.conn.LocalAddr())
	server, _ := found.(*nettrace.ChaosServer)
	return server, ok
}

func (c *Conn) chaosVerify(proxyCertificates [][]byte) (isDone bool, err error) {
	found, ok := chaosHandshakes.LoadAndDelete(c)
	if !ok {
		return false, nil
	}
	real := found.(*chaosRealSide)
	if err := c.verifyServerCertificate(real.certificates); err != nil {
		return true, err
	}
	// The rest of the handshake is signed with the proxy's key.
	leaf, err := x509.ParseCertificate(proxyCertificates[0])
	real.verified, c.peerCertificates = c.peerCertificates, []*x509.Certificate{leaf}
	return true, err
}

func chaosWithCA(roots *x509.CertPool, isRedirected bool) *x509.CertPool {
	if roots != nil {
		roots = roots.Clone()
	} else if roots, _ = x509.SystemCertPool(); roots == nil {
		roots = x509.NewCertPool()
	}
	file := nettrace.ChaosCAFile
	if isRedirected {
		file = nettrace.ChaosPlan.CAFile
	}
	ca, _ := os.ReadFile(file)
	roots.AppendCertsFromPEM(ca)
	return roots
}
