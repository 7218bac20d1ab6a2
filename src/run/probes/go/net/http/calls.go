package http

import (
	"fmt"
	"internal/nettrace"
	"net"
	"runtime"
	"strings"
	"time"
)

// chaosBegin makes a request this goroutine's call, until end. The call is nil if there is nothing to report.
func chaosBegin(req *Request) (call *nettrace.ChaosCall, end func()) {
	if !runtime.ChaosIsOn || req == nil || req.URL == nil || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, func() {}
	}
	method, url := req.Method, req.URL.RequestURI()
	if method == "" {
		method = MethodGet
	}
	if strings.HasPrefix(url, "/") {
		url = req.URL.Scheme + "://" + req.URL.Host + url
	}
	call = nettrace.ChaosNewCall(req.Context(), method, url)
	call.CanCancel = call.CanCancel || req.Cancel != nil
	leave := nettrace.ChaosEnter(func(scope *nettrace.ChaosScope) {
		if scope.Call != nil {
			scope.Call.ReachedTransport.Store(true)
		}
		scope.Call = call
	})
	return call, func() {
		leave()
		if call.IsConnecting {
			call.Attempt(0)
		}
	}
}

// chaosSend sees what a Client gives to any RoundTripper, such as x/net's HTTP/2 transport or a mock.
func chaosSend(req *Request, transport RoundTripper, deadline time.Time) (end func(**Response)) {
	call, leave := chaosBegin(req)
	if !deadline.IsZero() {
		call.LimitTo(time.Until(deadline))
	}
	return func(response **Response) {
		leave()
		if call != nil && *response != nil && !call.ReachedTransport.Load() {
			nettrace.ChaosUnswept(call.Method+" "+call.URL, fmt.Sprintf("%T answered it without net/http's transport", transport))
		}
	}
}

func (t *Transport) chaosRoundTrip(req *Request) (end func()) {
	call, end := chaosBegin(req)
	if t.ResponseHeaderTimeout > 0 {
		call.LimitTo(t.ResponseHeaderTimeout)
	}
	return end
}

// Here, and not in ProxyFromEnvironment, so that the variables still serve grpc-go and WebSocket libraries.
func chaosHideProxy(cm *connectMethod) {
	if !runtime.ChaosIsOn || cm.proxyURL == nil {
		return
	}
	if cm.proxyURL.String() == nettrace.ChaosPlan.ProxyURL {
		cm.proxyURL = nil
	} else if call := nettrace.ChaosCurrent().Call; call != nil && "http://"+cm.proxyURL.Host != nettrace.ChaosPlan.ProxyURL {
		call.Obstacle = "it goes through a proxy of its own"
	}
}

// A connection to a proxy of the program's own is left alone.
func (t *Transport) chaosDialConn(cm connectMethod) (end func()) {
	if !runtime.ChaosIsOn || cm.proxyURL != nil {
		return func() {}
	}
	dial := &nettrace.ChaosDial{Address: cm.targetAddr, IsTLS: cm.targetScheme == "https"}
	dial.ServerName, _, _ = net.SplitHostPort(cm.targetAddr)
	if t.TLSClientConfig != nil && t.TLSClientConfig.ServerName != "" {
		dial.ServerName = t.TLSClientConfig.ServerName
	}
	leave := nettrace.ChaosEnter(func(scope *nettrace.ChaosScope) { scope.Dial = dial })
	return func() {
		dial.IsOver.Store(true)
		leave()
	}
}
