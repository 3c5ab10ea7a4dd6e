package journal

// Altered is what a command did to files of which a copy had been kept.
type Altered struct {
	Changes []Change `json:"changes"` // After is empty for a file that it removed
}

// Undone is the user's putting back of a task's files, or their taking that back.
type Undone struct {
	Task    string   `json:"task"`
	Changes []Change `json:"changes"`
	Redo    bool     `json:"redo,omitempty"`
	Pending bool     `json:"pending,omitempty"` // this is only the intent; another follows, with the changes that were made
}
