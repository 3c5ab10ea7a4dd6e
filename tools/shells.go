package tools

// Shells is what one session's commands leave behind: those in the background, and outputs too long to show.
type Shells struct{ folder string }

// NewShells keeps outputs in a folder, which it makes when it first needs it.
func NewShells(folder string) *Shells { return &Shells{folder} }

// Close ends the commands that are still running.
func (s *Shells) Close() {}

// Paths lists the kept outputs, the latest few, by the names that read_file takes.
func (s *Shells) Paths() []string { return nil }

// locate returns the file behind one of those names.
func (s *Shells) locate(name string) (file string, found bool) { return "", false }

// keep stores a whole output, and returns its name, or "" if it could not.
func (e Env) keep(text string) string { return "" }
