package testing

import (
	"fmt"
	"hash/fnv"
	"internal/nettrace"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// These name files that go test removes, or that trials side by side would share.
var chaosOutputFlags = []string{
	"-test.testlogfile", "-test.gocoverdir", "-test.coverprofile", "-test.outputdir", "-test.trace",
	"-test.cpuprofile", "-test.memprofile", "-test.blockprofile", "-test.mutexprofile",
}

// chaosAnnounce reports the runner, and again with a shortcut at its first call: go test removes the binary, and one that
// makes no call is not worth the disk.
func chaosAnnounce() {
	nettrace.ChaosEmit("runner", nettrace.ChaosFields{"name": "go test"})
	if nettrace.ChaosPlan.Tests != nil || nettrace.ChaosPlan.Cache == "" {
		// A thousand trials must not each keep a binary.
		return
	}
	flags := chaosFlags(os.Args[1:])
	nettrace.ChaosBeforeCall = sync.OnceFunc(func() {
		binary, err := chaosKeepBinary()
		if err != nil {
			return
		}
		shortcut := nettrace.ChaosFields{"argv": append([]string{binary}, flags...), "cwd": nettrace.ChaosFolder, "env": chaosEnv()}
		nettrace.ChaosEmit("runner", nettrace.ChaosFields{"name": "go test", "shortcut": shortcut})
	})
}

func chaosFlags(arguments []string) (flags []string) {
	for _, argument := range arguments {
		name, _, hasValue := strings.Cut(argument, "=")
		if argument == "-test.v=test2json" {
			flags = append(flags, "-test.v=true")
		} else if !hasValue || !slices.Contains(chaosOutputFlags, name) {
			flags = append(flags, argument)
		}
	}
	return flags
}

func chaosEnv() map[string]string {
	env := map[string]string{}
	for _, entry := range nettrace.ChaosEnviron {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	for _, name := range []string{nettrace.ChaosPlanVariable, nettrace.ChaosParentVariable, "GOCOVERDIR"} {
		delete(env, name)
	}
	return env
}

// The copy keeps the binary's name, by which some programs tell that they are under test.
func chaosKeepBinary() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	// One command may build a package in several ways, as with other tags.
	hash := fnv.New64a()
	io.WriteString(hash, binary)
	kept := filepath.Join(nettrace.ChaosPlan.Cache, fmt.Sprintf("go-%x", hash.Sum64()), filepath.Base(binary))
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return "", err
	}
	if err := os.Link(binary, kept); err == nil || os.IsExist(err) {
		return kept, nil
	}
	content, err := os.ReadFile(binary)
	if err != nil {
		return "", err
	}
	return kept, os.WriteFile(kept, content, 0o700)
}
