package engine

func (e *Engine) origin(workspace string) string {
	if e.config.Origin == nil {
		return workspace
	}
	return e.config.Origin(workspace)
}

// origin is the workspace that the task's facts and saved rules belong to.
func (t *task) origin() string {
	return t.session.engine.origin(t.log.task().Workspace)
}
