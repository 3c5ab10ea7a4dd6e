package guard

// Config says when each guard acts. Zero, false or "off" turns one off.
type Config struct {
	Repeat      int    // the repeat that is not run, and gets a hint
	RepeatPause int    // the one that pauses the task
	Stall       int    // rounds without progress before a hint
	StallPause  int    // and before a pause
	Breaker     int    // failed calls in a row before a pause
	Corrections int    // failed corrections of a malformed call before a pause; the last is tried under a schema
	Babble      bool   // end a reply that repeats itself
	EarlyStop   int    // hints to a model whose answer is empty, or leaves out a wanted change; at 0 no form is asked for that
	Damage      string // on, off, or auto: on in guided mode
	Completion  int    // times that failed checks go back to the model before the task fails; at 0 the first failure ends it
	Syntax      bool   // changed files must parse
	Judge       bool   // a model reads the goal and the evidence
}
