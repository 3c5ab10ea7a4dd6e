// Package headroom puts off the first garbage collection until reins has started. The libraries' own initialisers
// allocate past the first limit, 4 MB, and collecting then costs a tenth of the start.
//
// Go initialises packages in the order of their paths, each once its imports are ready. So this one must import
// only the standard library, and the module's path must sort before github.com.
package headroom

import (
	"runtime"
	"runtime/debug"
)

// startingPercent makes the first limit 16 MB.
const startingPercent = 400

func init() {
	usual := debug.SetGCPercent(startingPercent)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual) // runs after that collection
}
