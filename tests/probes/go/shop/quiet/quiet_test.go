package quiet

import (
	"fmt"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	fmt.Println("quiet's TestMain ran")
	os.Exit(m.Run())
}

// Another package has a test of this name.
func TestTable(t *testing.T) {}
