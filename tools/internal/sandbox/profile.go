package sandbox

import (
	"fmt"
	"strings"
)

// In macOS's profiles the last rule that matches wins.
const profileStart = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(ttys[0-9]+|fd/[0-9]+|stdout|stderr|dtracehelper)$"))
`

// profile is the text that sandbox-exec takes. It builds on every system so that every system can test it.
func profile(writable []string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var text strings.Builder
	text.WriteString(profileStart)
	for _, path := range writable {
		fmt.Fprintf(&text, "(allow file-write* (subpath \"%s\"))\n", escape.Replace(path))
	}
	return text.String()
}
