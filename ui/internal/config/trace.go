package config

func (c *Config) traceKeys() keys {
	trace := &c.Engine.Trace
	return keys{
		"trace.endpoint": into(&trace.Endpoint, text),
		"trace.headers":  into(&trace.Headers, headers),
		"trace.content":  into(&trace.Content, boolean),
		"trace.explain":  into(&trace.Explain, boolean),
	}
}

func (c *Config) settleTrace() {}
