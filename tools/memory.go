package tools

// Memory is what lasts from one session to the next.
type Memory interface{}
