package journal

// Shown is what one call let the model know of a file's content: lines that it read, a change that it made, or all of it.
type Shown struct {
	Path  string `json:"path"`
	Hash  string `json:"hash"`            // the content's SHA-256
	From  string `json:"from,omitempty"`  // for a change to a part, the hash before it
	First int    `json:"first,omitempty"` // for a read, the first and the last line that came whole
	Last  int    `json:"last,omitempty"`
	Lines int    `json:"lines,omitempty"` // for a read, all that the file has
}
