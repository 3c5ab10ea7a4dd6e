package chat

import "agent/reins/ui/internal/screen"

// leaving are the commands that take the keyboard away from this chat. As a tea.Cmd, one would arrive after
// the keys that were typed behind it.
var leaving = map[string]screen.Request{
	"/new": screen.NewSession, "/sessions": screen.Sessions, "/tasks": screen.Tasks, "/memory": screen.Memory, "/theme": screen.Themes,
}

// TakeRequest returns what the latest key asked of the root, which must grant it before the next key.
func (m *Model) TakeRequest() (request screen.Request, made bool) {
	request, made = leaving[m.leftBy]
	m.leftBy = ""
	return request, made
}
