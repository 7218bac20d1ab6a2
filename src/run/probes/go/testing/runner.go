package testing

import (
	"internal/nettrace"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A test binary that a test starts, as in the helper process idiom, is part of that test: it reports and selects nothing.
const chaosNestedVariable = "CHAOS_PROBE_GO_TEST"

var (
	chaosIsRunner bool
	// The names of the tests of this package that are to run, or nil for all.
	chaosSelected []string
)

// chaosMain comes before TestMain.
func chaosMain(tests *[]InternalTest, benchmarks *[]InternalBenchmark, targets *[]InternalFuzzTarget, examples *[]InternalExample) {
	if !runtime.ChaosIsOn || os.Getenv(chaosNestedVariable) != "" {
		return
	}
	chaosIsRunner = true
	os.Setenv(chaosNestedVariable, "1")
	chaosAnnounce()
	if nettrace.ChaosPlan.Tests == nil {
		return
	}
	*tests = slices.DeleteFunc(*tests, func(test InternalTest) bool { return !chaosSelect(test.Name, test.F) })
	*targets = slices.DeleteFunc(*targets, func(target InternalFuzzTarget) bool { return !chaosSelect(target.Name, target.Fn) })
	*examples = slices.DeleteFunc(*examples, func(example InternalExample) bool { return !chaosSelect(example.Name, example.F) })
	*benchmarks = nil
	if chaosSelected == nil {
		os.Exit(0)
	}
}

// chaosSelect tells whether the plan has this top-level test, or a subtest of it, and notes which.
func chaosSelect(name string, function any) (isSelected bool) {
	prefix := chaosID(chaosFileOf(function), "")
	for _, test := range nettrace.ChaosPlan.Tests {
		if wanted, ok := strings.CutPrefix(test.ID, prefix); ok && chaosIsWithin(wanted, name) {
			chaosSelected, isSelected = append(chaosSelected, wanted), true
		}
	}
	return isSelected
}

// A subtest's own name may have a slash, so only its parents tell whether it is below a selected test. Fuzz seeds come with none.
func chaosMatch(parent *common, name *string, ok *bool) {
	if chaosSelected == nil || !*ok {
		return
	}
	*ok = slices.ContainsFunc(chaosSelected, func(wanted string) bool {
		for above := parent; above != nil; above = above.parent {
			if above.name == wanted {
				return true
			}
		}
		return chaosIsWithin(wanted, *name) || parent == nil && chaosIsWithin(*name, wanted)
	})
}

func chaosIsWithin(name, outer string) bool { return strings.HasPrefix(name+"/", outer+"/") }

func chaosFileOf(function any) string {
	entry := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	return nettrace.ChaosSourcePath(file)
}

func chaosID(file, name string) string {
	if relative, err := filepath.Rel(nettrace.ChaosPlan.Root, file); err == nil {
		file = relative
	}
	return filepath.ToSlash(file) + " > " + name
}

// With no timer at all, the runtime would end a test that hangs as a deadlock.
func chaosLiftLimit() {
	if chaosIsRunner && nettrace.ChaosPlan.LiftLimits && *timeout > 0 {
		*timeout = 1000 * time.Hour
	}
}

// Each round runs all the selected tests.
func chaosRepeat() {
	if chaosIsRunner && nettrace.ChaosPlan.Repeat > 1 {
		*count, *failFast = uint(nettrace.ChaosPlan.Repeat), false
	}
}
