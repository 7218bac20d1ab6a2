package testing

import (
	"internal/nettrace"
	"runtime"
	"sync"
)

type chaosTest struct {
	nettrace.ChaosTest
	file      string
	parent    *chaosTest
	goroutine uint64
	// The rest is under chaosLock.
	isInTeardown bool
	chaosFailures
}

var (
	chaosLock  sync.Mutex
	chaosTests = map[*common]*chaosTest{}
)

func chaosOpen(name string, function any, parent *chaosTest) *chaosTest {
	test := &chaosTest{parent: parent, goroutine: runtime.ChaosGoroutineID()}
	fields := nettrace.ChaosFields{}
	if parent == nil {
		test.file = chaosFileOf(function)
	} else {
		test.file, test.Parent, fields["parent"] = parent.file, &parent.ChaosTest, parent.ID
	}
	test.ID = chaosID(test.file, name)
	fields["test"], fields["file"] = test.ID, test.file
	nettrace.ChaosEmit("test-start", fields)
	test.enterPhase("body")
	test.SetRunning(true)
	return test
}

func (test *chaosTest) enterPhase(phase string) {
	nettrace.ChaosEmit("phase", nettrace.ChaosFields{"test": test.ID, "phase": phase})
}

func (test *chaosTest) enterScope() (leave func()) {
	return nettrace.ChaosEnter(func(scope *nettrace.ChaosScope) { *scope = nettrace.ChaosScope{Test: &test.ChaosTest} })
}

func (test *chaosTest) close(result string) {
	test.SetRunning(false)
	fields := nettrace.ChaosFields{"test": test.ID, "result": result}
	if result == "failed" && test.failure != nil {
		fields["error"] = test.failure
	}
	nettrace.ChaosEmit("test-end", fields)
}

// chaosWith acts, under the lock, on the test that c is, if it is one.
func (c *common) chaosWith(act func(*chaosTest)) {
	if !chaosIsRunner {
		return
	}
	chaosLock.Lock()
	defer chaosLock.Unlock()
	if test := chaosTests[c]; test != nil {
		act(test)
	}
}

// chaosOwner is c, unless synctest made it to run part of another test.
func (c *common) chaosOwner() *common {
	if c.parent != nil && c.parent.name == c.name {
		return c.parent
	}
	return c
}

// chaosStart is on the test's own goroutine.
func (c *common) chaosStart(function any) {
	if !chaosIsRunner || c.parent == nil || c.chaosOwner() != c {
		return
	}
	chaosLock.Lock()
	defer chaosLock.Unlock()
	chaosTests[c] = chaosOpen(c.name, function, chaosTests[c.parent])
	chaosTests[c].enterScope()
	runtime.ChaosForgetStarters()
}

func (c *common) chaosPause() (resume func()) {
	c.chaosWith(func(test *chaosTest) { test.SetRunning(false) })
	return func() { c.chaosWith(func(test *chaosTest) { test.SetRunning(true) }) }
}

func (c *common) chaosCleanUp() {
	c.chaosWith((*chaosTest).enterTeardown)
}

func (test *chaosTest) enterTeardown() {
	if !test.isInTeardown {
		test.isInTeardown = true
		test.enterPhase("teardown")
	}
}

func (c *common) chaosEnd() {
	result := "passed"
	c.mu.RLock()
	if c.failed {
		result = "failed"
	} else if c.skipped {
		result = "skipped"
	}
	c.mu.RUnlock()
	c.chaosWith(func(test *chaosTest) {
		delete(chaosTests, c)
		test.close(result)
	})
}

// The process ends with a panic, so no report comes for this test or its parents.
func (c *common) chaosPanic(value any) {
	if !chaosIsRunner {
		return
	}
	failure := chaosPanicked(value)
	for open := c; open != nil; open = open.parent {
		open.chaosWith(func(test *chaosTest) {
			delete(chaosTests, open)
			test.failure = test.endingIn(failure)
			test.close("failed")
		})
	}
}

func chaosExample(example InternalExample) (end func(passed *bool)) {
	if !chaosIsRunner {
		return func(*bool) {}
	}
	test := chaosOpen(example.Name, example.F, nil)
	leave := test.enterScope()
	return func(passed *bool) {
		leave()
		if *passed {
			test.close("passed")
			return
		}
		test.failure = chaosAssertion("its output is not what its comment says")
		if nettrace.ChaosOwnStack().Has("runtime.gopanic") {
			test.failure = chaosPanicked("the example panicked")
		}
		test.close("failed")
	}
}
