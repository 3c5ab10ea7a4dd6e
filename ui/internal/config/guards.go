package config

import "fmt"

const maxThreshold = 1000

// threshold is a count at which a guard acts. False and 0 are off, and true is the usual count.
func threshold(least int64, usual int) func(any) (int, error) {
	return func(value any) (int, error) {
		switch value {
		case false, int64(0):
			return 0, nil
		case true:
			return usual, nil
		}
		n, err := whole(least, maxThreshold)(value)
		if err != nil {
			return 0, fmt.Errorf("%w, or false", err)
		}
		return n, nil
	}
}

func toggle(value any) (bool, error) {
	if value == int64(0) {
		return false, nil
	}
	return boolean(value)
}

func autoToggle(value any) (string, error) {
	switch value {
	case false, int64(0):
		return "off", nil
	case true:
		return "on", nil
	}
	return oneOf("auto", "on", "off")(value)
}

// settleGuards makes each pause follow its hint.
func (c *Config) settleGuards() {
	guards := &c.Engine.Guards
	c.settlePause("repeat", guards.Repeat, &guards.RepeatPause)
	c.settlePause("stall", guards.Stall, &guards.StallPause)
}

func (c *Config) settlePause(guard string, hint int, pause *int) {
	if hint == 0 {
		*pause = 0
	} else if 0 < *pause && *pause < hint {
		c.warnf("guards.%s_pause is %d, so a task pauses before its hint at guards.%[1]s = %[3]d; raise the first", guard, *pause, hint)
	}
}
