// Package habits holds, as data, what is particular to one vendor's server. The wordings of their errors are in
// transport/causes.go.
package habits

import (
	"slices"
	"strings"
)

// Service is a server that the first run offers by name.
type Service struct {
	Name, URL string
	KeyPage   string // where a hosted one gives out keys
}

// Local lists the servers besides Ollama that people run themselves, at their usual addresses.
func Local() []Service {
	return []Service{
		{Name: "LM Studio", URL: "http://127.0.0.1:1234/v1"},
		{Name: "llama.cpp", URL: "http://127.0.0.1:8080/v1"},
		{Name: "vLLM", URL: "http://127.0.0.1:8000/v1"},
	}
}

// Hosted lists the services that have one address for every customer.
func Hosted() []Service {
	return []Service{
		{"OpenAI", "https://api.openai.com/v1", "https://platform.openai.com/api-keys"},
		{"Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "https://aistudio.google.com/apikey"},
		{"OpenRouter", "https://openrouter.ai/api/v1", "https://openrouter.ai/keys"},
		{"Groq", "https://api.groq.com/openai/v1", "https://console.groq.com/keys"},
		{"DeepSeek", "https://api.deepseek.com/v1", "https://platform.deepseek.com/api_keys"},
		{"Mistral", "https://api.mistral.ai/v1", "https://console.mistral.ai/api-keys"},
	}
}

// KeyHeader returns the header in which a host takes its key, and the text that goes before the key.
func KeyHeader(host string) (name, scheme string) {
	azure := []string{".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com", ".api.cognitive.microsoft.com"}
	if slices.ContainsFunc(azure, func(domain string) bool { return strings.HasSuffix(host, domain) }) {
		return "Api-Key", ""
	}
	return "Authorization", "Bearer "
}

// PublicQuery is the one part of an address's query that is known to hold no secret. Azure's errors name its value.
const PublicQuery = "api-version"

// SameModel reports whether a listed ID means this name. Gemini lists NAME as models/NAME, and takes either.
func SameModel(listed, name string) bool {
	return strings.TrimPrefix(listed, "models/") == strings.TrimPrefix(name, "models/")
}

// ImitatesOllama reports whether the server that owns a listed model copies some of Ollama's endpoints.
func ImitatesOllama(owner string) bool {
	return slices.Contains([]string{"llamacpp", "koboldcpp", "vllm"}, owner)
}

// IsCloudName reports whether Ollama passes a model of this name on to its cloud.
func IsCloudName(name string) bool {
	_, tag, _ := strings.Cut(strings.ToLower(name), ":")
	return tag == "cloud" || strings.HasSuffix(tag, "-cloud") || strings.HasSuffix(tag, ":cloud")
}

// LeastThinking gives the lowest level of each family that cannot stop thinking, for an Ollama that lists no levels.
var LeastThinking = map[string]string{"gptoss": "low", "gpt-oss": "low"}

// Unsigned is the fields with which Gemini takes a call that it did not make itself.
const Unsigned = `{"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}}}`

// Ending is what a server's reason for finishing says of the reply.
type Ending int

// The endings, from best to worst.
const (
	Whole    Ending = iota
	CutOff          // it ran into the output limit or the window
	Broken          // the server gave up on it
	Filtered        // a content filter stopped it
)

var endings = map[Ending][]string{
	CutOff:   {"length", "max_tokens", "model_length", "model_context_window_exceeded"},
	Broken:   {"error", "abort", "network_error", "insufficient_system_resource", "malformed_function_call"},
	Filtered: {"content_filter", "content_filtered", "safety", "recitation", "prohibited_content", "blocklist", "sensitive", "guardrail_intervened"},
}

// EndingOf reads a reason such as "length", or Gemini's "content_filter: RECITATION". An unknown one is Whole.
func EndingOf(reason string) Ending {
	for word := range strings.SplitSeq(strings.ToLower(reason), ":") {
		for ending, reasons := range endings {
			if slices.Contains(reasons, strings.TrimSpace(word)) {
				return ending
			}
		}
	}
	return Whole
}
