package sandbox

import (
	"strings"
	"testing"
)

func TestAPathStaysTextInAProfile(t *testing.T) {
	got := profile([]string{"/Users/me/我的 shop", `/a") (subpath "/`, `/b\`})
	want := `(allow file-write* (subpath "/Users/me/我的 shop"))
(allow file-write* (subpath "/a\") (subpath \"/"))
(allow file-write* (subpath "/b\\"))
`
	if !strings.HasPrefix(got, "(version 1)\n(allow default)\n(deny file-write*)\n") || !strings.HasSuffix(got, "))\n"+want) {
		t.Errorf("got:\n%s", got)
	}
}
