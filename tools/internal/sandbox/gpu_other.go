//go:build !linux

package sandbox

// gpuPaths is empty, since macOS reaches a GPU through no file.
func gpuPaths() []string { return nil }
