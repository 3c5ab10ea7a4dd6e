package journal

// Remembered is a change to the memory that outlasts the session.
type Remembered struct {
	Fact       string `json:"fact"` // its ID
	Text       string `json:"text"`
	Everywhere bool   `json:"everywhere,omitempty"` // it is the user's, and not only this workspace's
	Replaced   string `json:"replaced,omitempty"`   // the text that it took the place of
	Forgotten  bool   `json:"forgotten,omitempty"`  // it was removed: at the user's word, or to make room
}
