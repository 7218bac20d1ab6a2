// The parts of the probe that net, net/http, crypto/tls and testing share. They are in a package that already exists,
// because go vet needs a package's folder to be on disk.
package nettrace

import (
	"encoding/json"
	"os"
	"runtime"
	"strconv"
)

const (
	ChaosPlanVariable   = "CHAOS_PROBE"
	ChaosParentVariable = "CHAOS_PROBE_PARENT"
)

// ChaosPlan is the Plan of protocol.ts. It is empty unless runtime.ChaosIsOn.
var ChaosPlan struct {
	Events     string
	RoutePort  int
	Root       string
	CAFile     string
	ProxyURL   string
	Cache      string
	Tests      []struct{ ID, File string }
	Repeat     int
	LiftLimits bool
}

// ChaosFolder and ChaosEnviron are as they were at the start, before the program could change them.
var (
	ChaosFolder  string
	ChaosEnviron []string
)

var chaosEvents *os.File

type ChaosFields = map[string]any

func init() {
	text, err := os.ReadFile(os.Getenv(ChaosPlanVariable))
	if err != nil || json.Unmarshal(text, &ChaosPlan) != nil {
		return
	}
	if chaosEvents, err = os.OpenFile(ChaosPlan.Events, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return
	}
	runtime.ChaosIsOn = true
	if ChaosPlan.LiftLimits {
		runtime.ChaosOnTimer = chaosTimer
	}
	ChaosFolder, _ = os.Getwd()
	ChaosEnviron = os.Environ()
	fields := ChaosFields{}
	if parent, err := strconv.Atoi(os.Getenv(ChaosParentVariable)); err == nil && parent != os.Getpid() {
		fields["parent"] = parent
	}
	ChaosEmit("process", fields)
	os.Setenv(ChaosParentVariable, strconv.Itoa(os.Getpid()))
}

func ChaosEmit(kind string, fields ChaosFields) {
	fields["type"], fields["pid"] = kind, os.Getpid()
	if line, err := json.Marshal(fields); err == nil {
		chaosEvents.Write(append(line, '\n'))
	}
}

func ChaosNote(message string) { ChaosEmit("note", ChaosFields{"message": message}) }

func ChaosUnswept(what, why string) {
	ChaosEmit("unswept", chaosWithOrigin(ChaosFields{"what": what, "why": why}))
}

// ChaosGoesOut is for a call that reaches its real server, round the proxy.
func ChaosGoesOut(what, why string) {
	ChaosEmit("unswept", chaosWithOrigin(ChaosFields{"what": what, "why": why, "goesOut": true}))
}

func ChaosRefused(what string) {
	why := "its mock refuses it, or raises an error on purpose"
	ChaosEmit("unswept", chaosWithOrigin(ChaosFields{"what": what, "why": why, "isRefusal": true}))
}

func chaosWithOrigin(fields ChaosFields) ChaosFields {
	fields["frames"] = ChaosFrames()
	if test := chaosCurrentTest(); test != nil {
		fields["test"] = test.ID
	}
	return fields
}

// ChaosGuard is deferred where the probe calls a method of the program's, such as a fake connection's, that may panic.
func ChaosGuard() { recover() }
