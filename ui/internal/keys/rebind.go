package keys

// Change gives an action other keys.
type Change struct {
	Action string
	Keys   []string
	Where  string // the file and line, for errors
}
