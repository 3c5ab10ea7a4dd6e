//go:build !linux && !darwin && !windows

package setup

func totalMemory() uint64 { return 0 }
