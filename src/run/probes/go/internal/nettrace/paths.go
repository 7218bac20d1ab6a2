package nettrace

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
)

var chaosPaths sync.Map

// ChaosSourcePath gives the absolute path of a file that the binary names, spelt with the plan's root if it is below that.
func ChaosSourcePath(file string) string {
	if known, ok := chaosPaths.Load(file); ok {
		return known.(string)
	}
	path := file
	if !filepath.IsAbs(path) {
		path = chaosUntrimmed(file)
	}
	realRoot, _ := filepath.EvalSymlinks(ChaosPlan.Root)
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		if below, err := filepath.Rel(realRoot, folder); err == nil && filepath.IsLocal(below) {
			path = filepath.Join(ChaosPlan.Root, below, filepath.Base(path))
		}
	}
	chaosPaths.Store(file, path)
	return path
}

// With -trimpath a file is named by its module, as in example.com/shop/cart.go, or example.com/lib@v0.0.0/lib.go for one
// that a replace directive finds. A library's is left outside the project.
func chaosUntrimmed(file string) string {
	name := file
	if module, versioned, ok := strings.Cut(file, "@"); ok {
		_, rest, _ := strings.Cut(versioned, "/")
		name = module + "/" + rest
	}
	for module, folder := range chaosModules() {
		if rest, ok := strings.CutPrefix(name, module+"/"); ok {
			if _, err := os.Stat(filepath.Join(folder, rest)); err == nil {
				return filepath.Join(folder, rest)
			}
		}
	}
	return "/" + file
}

// The folders of the modules around the process and the project, and of those that they use by path, by module path.
var chaosModules = sync.OnceValue(func() map[string]string {
	modules := map[string]string{}
	for _, folder := range []string{ChaosPlan.Root, ChaosFolder} {
		for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			chaosAddModule(modules, folder)
			for _, word := range append(chaosWords(folder, "go.work"), chaosWords(folder, "go.mod")...) {
				if strings.HasPrefix(word, ".") {
					chaosAddModule(modules, filepath.Join(folder, word))
				}
			}
		}
	}
	return modules
})

func chaosAddModule(modules map[string]string, folder string) {
	words := chaosWords(folder, "go.mod")
	for i := 1; i < len(words); i++ {
		if words[i-1] == "module" {
			modules[words[i]] = folder
			return
		}
	}
}

func chaosWords(folder, name string) (words []string) {
	text, _ := os.ReadFile(filepath.Join(folder, name))
	for _, line := range strings.Split(strings.ReplaceAll(string(text), `"`, ""), "\n") {
		code, _, _ := strings.Cut(line, "//")
		words = append(words, strings.Fields(code)...)
	}
	return words
}
