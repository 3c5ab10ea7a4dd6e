package command

import (
	"bytes"
	"strings"
	"testing"
)

func shown(pieces ...string) string {
	var s screen
	var out []byte
	for _, piece := range pieces {
		out = append(out, s.next([]byte(piece))...)
	}
	return string(append(out, s.rest()...))
}

func TestOutputIsWhatATerminalWouldLeave(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\x1b(B\n":                         "red\n",
		"\x1b]8;;http://a\x1b\\link\x1b]8;;\x07":               "link",
		"\r1%\r50%\r100%\nwarning\n\x1b[2K\x1b[1Ga\x1b[1G完成\r": "100%\nwarning\n完成",
		"one\r\ntwo\r\r\n":                                     "one\ntwo\n",
		"\x1b]never ended\nnext":                               "\nnext",
	} {
		if whole, inBytes := shown(output), shown(strings.Split(output, "")...); whole != want || inBytes != want {
			t.Errorf("%q gave %q whole and %q in pieces; want %q", output, whole, inBytes, want)
		}
	}
	if got := shown("0%", "\r1%", "\r2%\n"); got != "0%\n2%\n" {
		t.Errorf("a first state that had passed gave %q", got)
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("a\r\x1b[", "1mb\n")
	f.Fuzz(func(t *testing.T, first, second string) {
		got := shown(first, second)
		if bytes.ContainsAny([]byte(got), "\r\x1b") || len(got) > len(first+second) {
			t.Fatalf("gave %q", got)
		}
		if !strings.ContainsAny(first+second, "\r\x1b") && got != first+second {
			t.Fatalf("plain text became %q", got)
		}
	})
}
