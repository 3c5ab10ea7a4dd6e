package tools

// Sandbox says where commands may write. Its zero value is "auto".
type Sandbox struct {
	Mode     string   // auto: where the system has one; require; off
	Writable []string // further folders, absolute
}
