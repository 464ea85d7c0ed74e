// Package langchain gives a system's skills to a langchaingo agent. It stands apart from setup because langchaingo's
// tools package reserves 4 GiB of address space in every program that imports it.
package langchain

import (
	"context"

	"github.com/tmc/langchaingo/tools"

	"skillrun/engine/setup"
)

// Tools is System.Tools as the list that an agent takes.
func Tools(ctx context.Context, system *setup.System, options setup.RunOptions) ([]tools.Tool, error) {
	offered, err := system.Tools(ctx, options)
	list := make([]tools.Tool, len(offered))
	for i, tool := range offered {
		list[i] = tool
	}
	return list, err
}
