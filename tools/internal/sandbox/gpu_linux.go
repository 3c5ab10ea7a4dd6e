package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// The device files that GPU drivers open for writing, as patterns.
var (
	cudaDevices = []string{
		"dev/nvidia*", "dev/nvidia-caps*/*",
		"dev/nvmap", "dev/nvhost-*gpu", "dev/nvhost-ctrl", "dev/nvgpu/*/*", // Jetson
		"dev/dxg", // WSL
	}
	otherGPUDevices = []string{"dev/dri/renderD*", "dev/dri/card*", "dev/kfd", "dev/accel/*", "dev/mali*"}
)

// kernelControls are files in /proc with which a command could get out of the sandbox, or stop the machine.
var kernelControls = []string{"proc/sys/kernel/core_pattern", "proc/sysrq-trigger"}

// gpuPaths lists what a command must write to in order to use this machine's GPUs.
func gpuPaths() []string { return gpuPathsBelow("/") }

// gpuPathsBelow adds /proc for CUDA, which fails to start unless it can name its threads in /proc/PID/task. Landlock cannot
// grant less for processes that are yet to start. So it is granted only to a user who cannot write to the kernelControls.
func gpuPathsBelow(root string) []string {
	paths := filesMatching(root, cudaDevices)
	canWrite := func(name string) bool { return unix.Access(filepath.Join(root, name), unix.W_OK) == nil }
	if len(paths) > 0 && !slices.ContainsFunc(kernelControls, canWrite) {
		paths = append(paths, filepath.Join(root, "proc"))
	}
	return append(paths, filesMatching(root, otherGPUDevices)...)
}

// filesMatching leaves out folders, in which a command could remove the devices.
func filesMatching(root string, patterns []string) (files []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(root, pattern)) // the patterns are valid
		files = append(files, slices.DeleteFunc(matches, func(path string) bool {
			info, err := os.Lstat(path)
			return err != nil || info.IsDir()
		})...)
	}
	return files
}
