// Package plugin offers the tools of MCP servers, over stdio or streamable HTTP.
//
//	set := plugin.Start(workspace, configs, redraw) // returns at once
//	defer set.Close()
//	err := set.Wait(ctx) // until none is starting
//	registry := tools.NewRegistry(append(builtIn, set.Tools()...))
//	for _, status := range set.Statuses() { … }
//
// Configs come from the user's config, or through [ParseMCPJSON] from a workspace's .mcp.json. Whether that
// workspace is trusted is for the caller to decide: a plugin runs outside the sandbox.
//
// # Tools
//
// A tool is named PLUGIN__TOOL, in at most 64 of [a-zA-Z0-9_-]. No other tool of reins' may have two underscores in
// a row. Its Schema is flat, and allows all that the server's does; Prepare holds the arguments to the server's own,
// and its fault matches [tools.ErrInvalidCall]. The Action's Subject is the whole arguments as one line of JSON, and
// its Effect is Risky. A Tool stays usable across restarts.
//
// # Failure
//
// A plugin that cannot start, exits, loses its connection or overruns its Timeout is Failed, and its processes are
// ended. The others carry on. Its tools stay listed, and the next call of one starts it again, as [Set.Restart] does.
// The call that met the failure reports it, and is not repeated. A line on stdout that is not MCP is skipped, and
// named in [Status.Notes].
//
// # Text
//
// All text from a plugin is bounded and valid UTF-8, but may hold control characters: clean it for the terminal.
// In a Status, the values of Headers and Env whose names suggest a secret are masked.
//
// # Limits
//
// A message may have 16 MB, a plugin 1,000 tools, a tool's schema 256 KB, and a .mcp.json 1 MB.
package plugin
