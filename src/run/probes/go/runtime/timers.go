package runtime

// ChaosOnTimer is told of each sleep and each new timer. It is set once, before any package of the program's own starts.
var ChaosOnTimer func(ns int64)

func ChaosTimer(ns int64) {
	if ChaosOnTimer != nil {
		ChaosOnTimer(ns)
	}
}
