package nettrace

import (
	"sync/atomic"
	"time"
)

var chaosLastTimer atomic.Int64

// chaosTimer tells of a long pause. A call's time limit is its context's, so no timer is taken for one.
func chaosTimer(ns int64) {
	length := time.Duration(ns)
	if length < 3*time.Second || length >= 24*time.Hour {
		return
	}
	// A transport's own are limits, which it stops when the answer comes.
	if ChaosOwnStack().Has("net/http.(*Transport).", "golang.org/x/net/http2.") {
		return
	}
	id := chaosLastTimer.Add(1)
	ChaosEmit("timer", ChaosFields{"id": id, "ms": length.Milliseconds(), "isSleep": true, "frames": ChaosFrames()})
}
