package nettrace

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"
	"time"
)

// ChaosCall is a request, which may take several attempts.
type ChaosCall struct {
	Method, URL string
	// The longest that the client will wait, or 0.
	limit time.Duration
	// CanCancel tells that the program may have a timer of its own, so that no limit is not the same as none.
	CanCancel bool
	// Goroutine makes the attempts. Those that it starts, such as a connection's, outlive the call.
	Goroutine    uint64
	IsConnecting bool
	// Obstacle is why it cannot come through the proxy, if it cannot.
	Obstacle string
	// ReachedTransport stays false if a mock answered.
	ReachedTransport atomic.Bool
}

func ChaosNewCall(ctx context.Context, method, url string) *ChaosCall {
	call := &ChaosCall{Method: method, URL: url, CanCancel: ctx.Done() != nil, Goroutine: runtime.ChaosGoroutineID()}
	if deadline, ok := ctx.Deadline(); ok {
		call.LimitTo(time.Until(deadline))
	}
	return call
}

func (call *ChaosCall) LimitTo(limit time.Duration) {
	if call != nil && (call.limit == 0 || limit < call.limit) {
		call.limit = max(limit, 1)
	}
}

// ChaosBeforeCall is set by testing.
var ChaosBeforeCall = func() {}

// Attempt reports one. localPort is 0 if it has no TCP connection.
func (call *ChaosCall) Attempt(localPort int) {
	call.IsConnecting = false
	ChaosBeforeCall()
	if call.Obstacle != "" {
		ChaosGoesOut(call.Method+" "+call.URL, call.Obstacle)
		return
	}
	fields := chaosWithOrigin(ChaosFields{"method": call.Method, "url": call.URL})
	if localPort != 0 {
		fields["localPort"] = localPort
	}
	if call.limit > 0 {
		fields["timeoutMs"] = math.Ceil(call.limit.Seconds() * 1000)
	} else if !call.CanCancel {
		fields["timeoutMs"] = nil
	}
	ChaosEmit("call", fields)
}
