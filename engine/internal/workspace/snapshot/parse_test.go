package snapshot

import (
	"testing"
)

func FuzzDecode(f *testing.F) {
	f.Add(append([]byte("\x02\x04\x00a\x00\x02\x02\x02\x02\x02\x02\x00\x02"), make([]byte, 32)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		const leastEntry = 1 + fieldCount + 32
		if l, valid := decode(data); valid && len(l.entries)*leastEntry > len(data) {
			t.Errorf("%d entries in %d bytes", len(l.entries), len(data))
		}
	})
}
