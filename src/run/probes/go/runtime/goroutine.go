package runtime

// chaosGoroutine is a field of every goroutine. Profiler labels are inherited too, but a program can read and replace them.
type chaosGoroutine struct {
	value any
	// The stacks of the go statements that led to it, the nearest first. An array, so that starting one allocates nothing more.
	starters [96]uintptr
	depth    int
}

// ChaosIsOn is set once, before any package of the program's own starts.
var ChaosIsOn bool

func chaosInherit(child, parent *g) {
	if !ChaosIsOn {
		return
	}
	state := &child.chaos
	state.value, state.depth = parent.chaos.value, 0
	// A timer starts its function from the scheduler, which has no stack to read.
	if parent.goid != 0 {
		state.depth = gcallers(parent, 0, state.starters[:len(state.starters)/2])
		state.depth += copy(state.starters[state.depth:], parent.chaos.starters[:parent.chaos.depth])
	}
}

// ChaosValue is the value that this goroutine set, or else the one that it inherited.
func ChaosValue() any { return getg().chaos.value }

func ChaosSetValue(value any) { getg().chaos.value = value }

func ChaosGoroutineID() uint64 { return getg().goid }

func ChaosStarters() []uintptr {
	state := &getg().chaos
	return state.starters[:state.depth]
}

func ChaosForgetStarters() { getg().chaos.depth = 0 }
