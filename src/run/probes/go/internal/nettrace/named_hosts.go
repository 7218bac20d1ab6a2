package nettrace

import (
	"os"
	"path"
	"slices"
	"strings"
)

// ChaosProxy is the proxy's address, and chaosNamed the hosts that the user named, all as "host:port". A port of 0 stands
// for any. They need no plan, and so also serve with a proxy that runs no command.
var ChaosProxy, chaosNamed = chaosReadNamed()

func chaosReadNamed() (string, []string) {
	if words := strings.Fields(os.Getenv("CHAOS_INTERCEPTED")); len(words) > 0 {
		return words[0], words[1:]
	}
	return "", nil
}

// ChaosCAFile holds the CA that answers for them.
var ChaosCAFile = os.Getenv("CHAOS_CA_FILE")

// ChaosIsNamed tells whether a host is named with this very port, or with "", at all.
func ChaosIsNamed(host, port string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return slices.ContainsFunc(chaosNamed, func(pattern string) bool {
		at := strings.LastIndex(pattern, ":")
		fits, _ := path.Match(pattern[:max(at, 0)], host)
		return fits && (port == "" || port == pattern[at+1:])
	})
}
