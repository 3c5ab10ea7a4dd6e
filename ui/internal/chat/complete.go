package chat

// suggestions is the completion list, which stands above the input.
func (m *Model) suggestions(width int) []string {
	return nil
}
