package nettrace

import (
	"runtime"
	"sync"
)

// ChaosScope is what a goroutine is doing. Those that it starts inherit that.
type ChaosScope struct {
	Test *ChaosTest
	Call *ChaosCall
	Dial *ChaosDial
}

// ChaosEnter changes this goroutine's scope, and gives the function that changes it back.
func ChaosEnter(change func(*ChaosScope)) func() {
	outer, scope := runtime.ChaosValue(), ChaosCurrent()
	change(&scope)
	runtime.ChaosSetValue(scope)
	return func() { runtime.ChaosSetValue(outer) }
}

func ChaosCurrent() ChaosScope {
	scope, _ := runtime.ChaosValue().(ChaosScope)
	return scope
}

type ChaosTest struct {
	ID     string
	Parent *ChaosTest
}

var (
	chaosRunningLock sync.Mutex
	chaosRunning     = map[*ChaosTest]bool{}
)

// SetRunning is given false when the test has ended, and while it waits in Parallel.
func (test *ChaosTest) SetRunning(isRunning bool) {
	chaosRunningLock.Lock()
	defer chaosRunningLock.Unlock()
	if isRunning {
		chaosRunning[test] = true
	} else {
		delete(chaosRunning, test)
	}
}

// A goroutine, such as a server's, may have been started by TestMain or a parent test and now work for a test below that.
// So this goes down from the test that started it, for as long as only one test is running there.
func chaosCurrentTest() *ChaosTest {
	chaosRunningLock.Lock()
	defer chaosRunningLock.Unlock()
	test := ChaosCurrent().Test
	for test != nil && !chaosRunning[test] {
		test = test.Parent
	}
	for {
		var below []*ChaosTest
		for other := range chaosRunning {
			if other.Parent == test {
				below = append(below, other)
			}
		}
		if len(below) != 1 {
			return test
		}
		test = below[0]
	}
}
