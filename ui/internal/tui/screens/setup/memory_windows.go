package setup

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func totalMemory() uint64 {
	var kilobytes uint64 // stays 0 on failure
	get := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	_, _, _ = get.Call(uintptr(unsafe.Pointer(&kilobytes)))
	return kilobytes << 10
}
