package testing

import (
	"errors"
	"fmt"
	"internal/nettrace"
	"runtime"
	"strings"
)

type chaosThrown struct {
	Type    string                `json:"type"`
	Message string                `json:"message"`
	Frames  []nettrace.ChaosFrame `json:"frames"`
}

type chaosFailure struct {
	chaosThrown
	IsAssertion bool          `json:"isAssertion"`
	Causes      []chaosThrown `json:"causes"`
}

// Error and its like format their arguments, log the text, and then fail. So a failure is put together from three hooks.
type chaosFailures struct {
	failure    *chaosFailure
	lastLine   string
	lastCauses []chaosThrown
	// Whether the test itself has found a failure, and not its server or its mock. What it does next shows nothing.
	isDecided bool
}

const (
	chaosMessageLimit = 8000
	chaosCauseLimit   = 10
)

func (c *common) chaosArguments(arguments []any) {
	if chaosIsRunner {
		causes := chaosCauses(arguments...)
		c.chaosOwner().chaosWith(func(test *chaosTest) { test.lastCauses = causes })
	}
}

func (c *common) chaosLog(line string) {
	c.chaosOwner().chaosWith(func(test *chaosTest) { test.lastLine = line })
}

func (c *common) chaosFail() {
	// Fail calls itself for the test's parents, which get this failure below.
	if !chaosIsRunner || nettrace.ChaosHookedCaller() == "testing.(*common).Fail" {
		return
	}
	c.chaosOwner().chaosWith(func(test *chaosTest) {
		failure := chaosAssertion(test.lastLine)
		if len(test.lastCauses) > 0 {
			failure.Type, failure.IsAssertion, failure.Causes = test.lastCauses[0].Type, false, test.lastCauses
		} else if strings.Contains(test.lastLine, "Received unexpected error:") {
			// testify's NoError gives only text.
			failure.Type, failure.IsAssertion = "error", false
		}
		test.lastLine, test.lastCauses = "", nil
		if test.goroutine == runtime.ChaosGoroutineID() && nettrace.ChaosCurrent().Call == nil {
			test.isDecided = true
			test.enterTeardown()
		}
		for ; test != nil; test = test.parent {
			test.failure = test.failure.then(failure)
		}
	})
}

func chaosAssertion(message string) *chaosFailure {
	message = strings.TrimSpace(fmt.Sprintf("%.*s", chaosMessageLimit, message))
	return &chaosFailure{chaosThrown{"assertion", message, nettrace.ChaosFrames()}, true, []chaosThrown{}}
}

func chaosPanicked(value any) *chaosFailure {
	return &chaosFailure{chaosThrown{"panic", fmt.Sprint(value), nettrace.ChaosFrames()}, false, chaosCauses(value)}
}

// A test goes on after Error. Its first failure stands, with the words of the later ones.
func (first *chaosFailure) then(next *chaosFailure) *chaosFailure {
	if first == nil {
		return next
	}
	joined := *first
	if next.Message != "" && len(first.Message) < chaosMessageLimit {
		joined.Message += "\n" + next.Message
	}
	return &joined
}

// A test that reports a failure and goes on to use the nil result has failed for that, and not for the panic.
func (failures *chaosFailures) endingIn(panicked *chaosFailure) *chaosFailure {
	if failures.failure == nil || failures.failure.IsAssertion && !failures.isDecided {
		return panicked
	}
	joined := failures.failure.then(panicked)
	if joined.IsAssertion {
		joined.Type, joined.IsAssertion = "error", false
	}
	return joined
}

// chaosCauses is the first error among the values, and those that it wraps.
func chaosCauses(values ...any) (causes []chaosThrown) {
	defer nettrace.ChaosGuard()
	causes = []chaosThrown{}
	for _, value := range values {
		for err, _ := value.(error); err != nil && len(causes) < chaosCauseLimit; err = errors.Unwrap(err) {
			causes = append(causes, chaosThrown{fmt.Sprintf("%T", err), fmt.Sprint(err), []nettrace.ChaosFrame{}})
		}
		if len(causes) > 0 {
			break
		}
	}
	return causes
}
