package engine

// Model is the name of the model that the session's next request goes to.
func (s *Session) Model() string {
	return s.engine.config.Model.Name
}
