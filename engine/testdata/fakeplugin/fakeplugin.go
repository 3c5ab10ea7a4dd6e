// Package fakeplugin is an MCP server on loopback, whose tools say how they were called.
package fakeplugin

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Server is one plugin.
type Server struct {
	URL   string
	Calls atomic.Int32
	mcp   *mcp.Server
}

// Start serves the named tools. Unless open is nil, it answers nothing until that is closed.
func Start(t testing.TB, open chan struct{}, names ...string) *Server {
	s := &Server{mcp: mcp.NewServer(&mcp.Implementation{Name: "fake", Version: "1"}, nil)}
	for _, name := range names {
		s.mcp.AddTool(&mcp.Tool{
			Name: name, Description: "Does " + name + ". " + strings.Repeat("It does that with care. ", 10),
			InputSchema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`),
		}, s.call)
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if open != nil {
			select {
			case <-open:
			case <-t.Context().Done():
			}
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

func (s *Server) call(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	s.Calls.Add(1)
	text := fmt.Sprintf("%s got %s", request.Params.Name, request.Params.Arguments)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}
