package model

import (
	"encoding/json"
	"errors"
	"time"
)

// measurement is the calling mode that did best in an Exam, as the Notebook holds it.
type measurement struct {
	Mode     string    `json:"mode"`
	Guess    string    `json:"guess"` // once the server's word leads to another, the model or its template has changed
	Measured time.Time `json:"measured"`
}

func (m *Model) measurementKey() string { return "measured " + m.lessons.key }

// measuredMode returns "" if there is no measurement, or it no longer holds.
func (m *Model) measuredMode() string {
	var n measurement
	if m.lessons.notes == nil || json.Unmarshal([]byte(m.lessons.notes.Note(m.measurementKey())), &n) != nil ||
		modes[n.Mode] == nil || n.Guess != guessMode(m.traits) || time.Since(n.Measured) >= noteLife {
		return ""
	}
	return n.Mode
}

func (m *Model) keepMeasured(mode string) error {
	if m.lessons.notes == nil {
		return errors.New("there is no store to keep it in")
	}
	if mode == "native" { // whatever refused it before has been mended
		m.lessons.forget(needsPromptMode)
		m.lessons.save()
	}
	value, err := json.Marshal(measurement{mode, guessMode(m.traits), time.Now()})
	if err != nil {
		return err
	}
	return m.lessons.notes.SetNote(m.measurementKey(), string(value))
}
