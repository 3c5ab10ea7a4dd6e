package termtest

func (t *Terminal) launch(_, _ int) { t.t.Skip("Windows has no pty") }
