package term

// Titled is a model that names the terminal's window. The title need not be trusted.
type Titled interface{ Title() string }

const (
	pushTitle = "\x1b[22;2t"
	popTitle  = "\x1b[23;2t"
)

// titleSequence does not end with the usual bell character, which a terminal that knows no titles would ring.
func titleSequence(title string) string { return "\x1b]2;" + title + "\x1b\\" }

func (w *wrapper) setTitle(title string) {
	if title == w.title {
		return
	}
	sequence := titleSequence(title)
	if w.title == "" {
		sequence = pushTitle + sequence
	}
	w.title = title
	_, _ = w.out.Write([]byte(sequence)) // the keyboard notices a terminal that has closed
}
