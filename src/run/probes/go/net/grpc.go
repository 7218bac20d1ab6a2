package net

import (
	"context"
	"internal/nettrace"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
)

// grpc-go is in the module cache, where no file can be replaced. But for each attempt, on the caller's goroutine, it puts
// the connection's addresses into the context, and then the method.
func init() {
	if runtime.ChaosIsOn {
		context.ChaosOnValue = chaosWatchGRPC
	}
}

func chaosWatchGRPC(parent context.Context, key, value any) {
	kind := reflect.TypeOf(key)
	if kind.Name() != "requestInfoKey" && kind.Name() != "peerKey" || !strings.HasPrefix(kind.PkgPath(), "google.golang.org/grpc/") {
		return
	}
	if kind.Name() == "peerKey" {
		chaosPeerKey.Store(key)
	} else if nettrace.ChaosOwnStack().Has("google.golang.org/grpc/internal/transport.(*http2Client).") {
		chaosReportGRPC(parent, value)
	}
}

var chaosPeerKey atomic.Value

func chaosReportGRPC(ctx context.Context, request any) {
	defer nettrace.ChaosGuard()
	peer := ctx.Value(chaosPeerKey.Load())
	scheme, host := "http", "unknown"
	if auth, ok := chaosField(peer, "AuthInfo").(interface{ AuthType() string }); ok && auth.AuthType() == "tls" {
		scheme = "https"
	}
	if remote, ok := chaosField(peer, "Addr").(*TCPAddr); ok {
		host = remote.String()
	}
	local, _ := chaosField(peer, "LocalAddr").(Addr)
	method, _ := chaosField(request, "Method").(string)
	nettrace.ChaosNewCall(ctx, "POST", scheme+"://"+host+method).Attempt(ChaosPortOf(local))
}

func chaosField(value any, name string) any {
	if fields := reflect.Indirect(reflect.ValueOf(value)); fields.Kind() == reflect.Struct {
		if field := fields.FieldByName(name); field.IsValid() {
			return field.Interface()
		}
	}
	return nil
}

// ChaosPortOf is 0 for other than a TCP address.
func ChaosPortOf(address Addr) int {
	if tcp, ok := address.(*TCPAddr); ok && tcp != nil {
		return tcp.Port
	}
	return 0
}
