package acp

import (
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"
)

const maxPlugins = 50

// Plugin is an MCP server that the editor has named. It has a Command or a URL.
type Plugin struct {
	Name string

	Command string
	Args    []string
	Env     map[string]string

	URL     string
	Headers map[string]string
	SSE     bool
}

func pluginsOf(servers []sdk.McpServer) (plugins []Plugin, err error) {
	if len(servers) > maxPlugins {
		return nil, fmt.Errorf("the editor names %d MCP servers and the limit is %d; turn some off there", len(servers), maxPlugins)
	}
	for _, server := range servers {
		switch {
		case server.Stdio != nil:
			env := map[string]string{}
			for _, variable := range server.Stdio.Env {
				env[variable.Name] = variable.Value
			}
			plugins = append(plugins, Plugin{Name: server.Stdio.Name, Command: server.Stdio.Command, Args: server.Stdio.Args, Env: env})
		case server.Http != nil:
			plugins = append(plugins, Plugin{Name: server.Http.Name, URL: server.Http.Url, Headers: headersOf(server.Http.Headers)})
		case server.Sse != nil:
			plugins = append(plugins, Plugin{Name: server.Sse.Name, URL: server.Sse.Url, Headers: headersOf(server.Sse.Headers), SSE: true})
		default:
			return nil, errors.New("one of the editor's MCP servers has neither a command nor a URL; turn it off there")
		}
	}
	return plugins, nil
}

func headersOf(list []sdk.HttpHeader) map[string]string {
	headers := map[string]string{}
	for _, header := range list {
		headers[header.Name] = header.Value
	}
	return headers
}
