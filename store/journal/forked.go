package journal

// Forked ends the history that a session took from another. The events before it tell of that one's tasks,
// so they count in no audit, list of tasks or undo. It belongs to no task.
type Forked struct {
	Session string `json:"session"`
	Title   string `json:"title"`
	Draft   string `json:"draft,omitempty"` // the message that came next there, to be changed and sent here

	Later []Change `json:"later,omitempty"` // what that session did to files after this history, which a rewind here takes back too
}

// Renamed is the user's own title for the session.
type Renamed struct {
	Title string `json:"title"`
}

// RenamedTo puts a title on one line of a length that a list can keep.
func RenamedTo(title string) Renamed {
	return Renamed{Title: brief(title)}
}
