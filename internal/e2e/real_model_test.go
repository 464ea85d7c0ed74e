package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// The model is a SmolLM3-3B file, which is too large for CI.
func TestRealModelHoldsAConversation(t *testing.T) {
	model := os.Getenv("LARGER_MODEL")
	if _, err := exec.LookPath("llama-server"); err != nil || model == "" {
		t.Skip("needs llama-server on PATH and a GGUF file in LARGER_MODEL")
	}
	params := scriptParams(filepath.Join("testdata", "real_conversation.txtar"))
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("SKILLRUN_MODEL", "local/"+model)
		return nil
	}
	testscript.Run(t, params)
}
