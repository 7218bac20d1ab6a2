package context

// ChaosOnValue is told of each WithValue. It is set once, before any package of the program's own starts.
var ChaosOnValue func(parent Context, key, value any)

func chaosValue(parent Context, key, value any) {
	if ChaosOnValue != nil && parent != nil && key != nil {
		ChaosOnValue(parent, key, value)
	}
}
