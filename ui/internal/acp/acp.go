// Package acp lets an editor work with reins, through the Agent Client Protocol. It is a client like the console.
//
// Start at Serve, and the editor's requests below it. A prompt becomes a message (prompt.go) and runs as a turn (turn.go),
// which shows the transcript (view.go, call.go, diff.go) and puts the task's questions to the user (permission.go).
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
)

// Options is what Serve needs of the command line.
type Options struct {
	Version string

	// Workspace returns the engine that has a folder's settings, and the editor's plugins besides.
	Workspace func(folder string, plugins []Plugin) (Workspace, error)
}

// Workspace is a folder with its engine.
type Workspace struct {
	Client   engine.Client
	Path     string   // with links resolved, as sessions record it
	Warnings []string // about its settings
}

// Serve answers an editor until its input closes or ctx ends. The caller then closes the engines, which pauses their tasks.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	a, input := &agent{options: options, sessions: map[sdk.SessionId]*session{}}, &input{Reader: in}
	a.mu.Lock() // requests arrive before the constructor returns
	a.editor = sdk.NewAgentSideConnection(a, out, input)
	a.mu.Unlock()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-a.editor.Done():
	}
	if !input.ended.Load() {
		return errors.New("the editor's messages cannot be read any further; each must be under 10 MB, so name a large file and do not embed it")
	}
	return nil
}

// input notes whether it was read to its end, since the SDK does not say why it has stopped.
type input struct {
	io.Reader
	ended atomic.Bool
}

func (i *input) Read(buffer []byte) (int, error) {
	n, err := i.Reader.Read(buffer)
	i.ended.Store(errors.Is(err, io.EOF))
	return n, err
}

// The protocol's error codes.
const (
	codeInvalid  = -32602
	codeFailed   = -32603
	codeNotFound = -32002
)

// requestError puts the cause in the error's message, which is the part that every editor shows.
func requestError(code int, cause error) error {
	return sdk.NewRequestError(code, cells.Clean(cause.Error()), nil)
}

// agent handles the editor's requests, each on a goroutine of its own.
type agent struct {
	unsupported
	options Options

	mu       sync.Mutex
	editor   *sdk.AgentSideConnection
	sessions map[sdk.SessionId]*session
}

func (a *agent) Initialize(context.Context, sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "reins", Version: a.options.Version},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: sdk.PromptCapabilities{EmbeddedContext: true},
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
		},
	}, nil
}

func (a *agent) NewSession(ctx context.Context, request sdk.NewSessionRequest) (none sdk.NewSessionResponse, _ error) {
	workspace, err := a.workspace(request.Cwd, request.McpServers)
	if err != nil {
		return none, err
	}
	opened, err := workspace.Client.NewSession(workspace.Path)
	if err != nil {
		return none, requestError(codeFailed, err)
	}
	s := a.add(sdk.SessionId(opened.ID()), opened, request.Cwd, workspace)
	context.AfterFunc(ctx, s.offerCommands) // ctx ends after the response, from which the editor learns the ID
	return sdk.NewSessionResponse{SessionId: s.id, Modes: s.modes()}, nil
}

func (a *agent) LoadSession(ctx context.Context, request sdk.LoadSessionRequest) (none sdk.LoadSessionResponse, _ error) {
	s, err := a.session(request.SessionId)
	if err != nil {
		if s, err = a.open(request); err != nil {
			return none, err
		}
	}
	if err := s.playBack(ctx); err != nil {
		return none, requestError(codeFailed, err)
	}
	context.AfterFunc(ctx, s.offerCommands)
	return sdk.LoadSessionResponse{Modes: s.modes()}, nil
}

func (a *agent) SetSessionMode(_ context.Context, request sdk.SetSessionModeRequest) (none sdk.SetSessionModeResponse, _ error) {
	s, err := a.session(request.SessionId)
	if err != nil {
		return none, err
	}
	return none, s.setMode(request.ModeId)
}

func (a *agent) Prompt(ctx context.Context, request sdk.PromptRequest) (none sdk.PromptResponse, _ error) {
	s, err := a.session(request.SessionId)
	if err != nil {
		return none, err
	}
	message, err := messageOf(request.Prompt, s.folder)
	if err != nil {
		return none, requestError(codeInvalid, err)
	}
	reason, err := s.runTurn(ctx, message)
	if err != nil {
		return none, requestError(codeFailed, err)
	}
	return sdk.PromptResponse{StopReason: reason}, nil
}

// Cancel has nothing to add: the SDK has ended the context of the session's prompt.
func (a *agent) Cancel(context.Context, sdk.CancelNotification) error { return nil }

func (a *agent) workspace(folder string, servers []sdk.McpServer) (Workspace, error) {
	if !filepath.IsAbs(folder) {
		return Workspace{}, requestError(codeInvalid, fmt.Errorf("cwd is %.200q; give an absolute path", folder))
	}
	plugins, err := pluginsOf(servers)
	if err != nil {
		return Workspace{}, requestError(codeInvalid, err)
	}
	workspace, err := a.options.Workspace(folder, plugins)
	if err != nil {
		return Workspace{}, requestError(codeFailed, err)
	}
	return workspace, nil
}

// open finds a stored session.
func (a *agent) open(request sdk.LoadSessionRequest) (*session, error) {
	workspace, err := a.workspace(request.Cwd, request.McpServers)
	if err != nil {
		return nil, err
	}
	task, err := workspace.Client.History().Session(string(request.SessionId))
	switch {
	case errors.Is(err, engine.ErrNoSession):
		return nil, requestError(codeNotFound, err)
	case err != nil:
		return nil, requestError(codeFailed, err)
	case task.Workspace != workspace.Path: // it would run with another folder's settings
		return nil, requestError(codeInvalid, fmt.Errorf("session %s works in %s; open that folder to load it", task.Session, task.Workspace))
	}
	opened, err := workspace.Client.Open(task.Session)
	if err != nil {
		return nil, requestError(codeFailed, err)
	}
	return a.add(request.SessionId, opened, request.Cwd, workspace), nil
}

func (a *agent) add(id sdk.SessionId, opened engine.Session, folder string, workspace Workspace) *session {
	opened.Plugins().Start()
	a.mu.Lock()
	defer a.mu.Unlock()
	s := &session{Session: opened, id: id, client: workspace.Client, editor: a.editor, folder: folder, warnings: workspace.Warnings}
	s.view = newView(s)
	a.sessions[id] = s
	return s
}

func (a *agent) session(id sdk.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sessions[id] == nil {
		return nil, requestError(codeNotFound, fmt.Errorf("session %.60q is not open; load it, or start a new one", id))
	}
	return a.sessions[id], nil
}
