package transport

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAzureGetsItsKeyInItsOwnHeader(t *testing.T) {
	for address, want := range map[string][2]string{
		"https://mine.openai.azure.com/openai/v1":         {"the-key", ""},
		"https://mine.openai.azure.com.example/openai/v1": {"", "Bearer the-key"},
	} {
		request := httptest.NewRequest(http.MethodGet, address, nil) // it is never sent
		c, err := New(Options{APIKey: "the-key"}, request.URL)
		if err != nil {
			t.Fatal(err)
		}
		header := c.signed(request).Header
		if got := [2]string{header.Get("Api-Key"), header.Get("Authorization")}; got != want {
			t.Errorf("%s gets %q", address, got)
		}
	}
}
