package config

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"agent/reins/engine"
)

const untrusted = "a workspace's file cannot choose the server, its key or headers, or allow more than your own settings do"

// applyWorkspaceFile reads a file that came with the project, and so may be anyone's.
func (c *Config) applyWorkspaceFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case absent(err):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular(): // a link to a pipe or a terminal would be waited on for ever
		return fmt.Errorf("%s is not an ordinary file; replace or remove it", path)
	}
	f, err := readFile(path)
	if err != nil {
		return err
	}
	own := c.Engine
	return f.apply(c, func(next Config) bool {
		return sameServer(own.Model, next.Engine.Model) && !asksLess(own.Approve, next.Engine.Approve) && !offersMore(own.Tools, next.Engine.Tools)
	})
}

func sameServer(own, next engine.ModelConfig) bool {
	return next.BaseURL == own.BaseURL && next.APIKeyEnv == own.APIKeyEnv && maps.Equal(next.Headers, own.Headers)
}

func asksLess(own, next engine.ApprovalMode) bool {
	strictestFirst := engine.ApprovalModes()
	return slices.Index(strictestFirst, next) > slices.Index(strictestFirst, own)
}

func offersMore(own, next []string) bool {
	return own != nil && slices.ContainsFunc(next, func(name string) bool { return !slices.Contains(own, name) })
}
