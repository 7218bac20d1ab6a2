package nettrace

import (
	"runtime"
	"strings"
)

type ChaosFrame struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
}

// The overlay's line directives put the probe's own code here.
const chaosOwnFolder = "/chaos-edge-probe/"

func chaosCallers() []uintptr {
	counters := make([]uintptr, 128)
	return counters[:runtime.Callers(2, counters)]
}

func chaosEach(counters []uintptr, visit func(runtime.Frame)) {
	frames := runtime.CallersFrames(counters)
	for more := len(counters) > 0; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.File != "" && !strings.HasPrefix(frame.File, chaosOwnFolder) {
			visit(frame)
		}
	}
}

// ChaosFrames is this goroutine's stack, and then the stacks of the go statements that led to it.
func ChaosFrames() []ChaosFrame {
	frames := []ChaosFrame{}
	chaosEach(append(chaosCallers(), runtime.ChaosStarters()...), func(frame runtime.Frame) {
		frames = append(frames, ChaosFrame{ChaosSourcePath(frame.File), frame.Line, frame.Function})
	})
	return frames
}

// ChaosStack is the functions on this goroutine's own stack, innermost first, without the probe's.
type ChaosStack []string

func ChaosOwnStack() (stack ChaosStack) {
	chaosEach(chaosCallers(), func(frame runtime.Frame) { stack = append(stack, frame.Function) })
	return stack
}

func (stack ChaosStack) Has(prefixes ...string) bool {
	for _, function := range stack {
		for _, prefix := range prefixes {
			if strings.HasPrefix(function, prefix) {
				return true
			}
		}
	}
	return false
}

// ChaosHookedCaller names the caller of the standard library's function whose hook asks.
func ChaosHookedCaller() string {
	var counters [1]uintptr
	runtime.Callers(4, counters[:])
	frame, _ := runtime.CallersFrames(counters[:]).Next()
	return frame.Function
}
