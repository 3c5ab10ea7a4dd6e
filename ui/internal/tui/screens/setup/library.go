package setup

import "fmt"

// offer is a model in Ollama's library that is good at calling tools.
type offer struct {
	name     string
	download int64  // in bytes, roughly
	memory   uint64 // in GiB: the machine that holds it, its context window and the user's other programs
}

// library is ordered best first.
var library = []offer{
	{"gpt-oss:120b", 65e9, 96},
	{"qwen3.5:35b", 24e9, 48},
	{"gpt-oss:20b", 14e9, 24},
	{"qwen3.5:9b", 6.6e9, 16},
	{"qwen3.5:4b", 3.4e9, 8},
	{"qwen3:1.7b", 1.4e9, 6},
	{"qwen3:0.6b", 523e6, 0},
}

// offersFor returns the best model that fits memory, then a few smaller ones. Unknown memory is taken as 16 GiB.
func offersFor(memory uint64) []offer {
	if memory == 0 {
		memory = 16 << 30
	}
	const most = 4
	var offers []offer
	for _, o := range library {
		// A system reports somewhat less than is fitted.
		if memory >= o.memory<<30*9/10 && len(offers) < most {
			offers = append(offers, o)
		}
	}
	return offers
}

// size writes bytes as Ollama does.
func size(bytes int64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}
