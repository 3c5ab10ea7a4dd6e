package document

import (
	"context"
	"io"
	"os"
	"runtime"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// startPDFium starts PDFium, which is a WebAssembly module. Compiling it takes seconds, so the result is kept in cacheDir,
// if that is not empty.
func startPDFium(cacheDir string) (pdfium.Pdfium, error) {
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	if cacheDir == "" {
		return startModule(config)
	}
	if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
		if reader, err := startModule(config.WithCompilationCache(cache)); err == nil {
			return reader, nil
		}
	}
	_ = os.RemoveAll(cacheDir) // wazero never replaces a damaged entry
	return startModule(config)
}

func startModule(config wazero.RuntimeConfig) (pdfium.Pdfium, error) {
	const maxWorkers = 4 // each takes memory
	ctx := experimental.WithCompilationWorkers(context.Background(), min(runtime.GOMAXPROCS(0), maxWorkers))
	pool, err := webassembly.Init(webassembly.Config{
		Context: ctx, RuntimeConfig: config, MaxTotal: 1, Stdout: io.Discard, Stderr: io.Discard,
		FSConfig: wazero.NewFSConfig(), // an empty one; the default is the whole disk
	})
	if err != nil {
		return nil, err
	}
	return pool.GetInstanceWithContext(ctx)
}
