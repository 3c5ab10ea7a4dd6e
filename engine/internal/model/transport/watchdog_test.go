package transport

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestHowLongAServerMayTake(t *testing.T) {
	token := (*Watchdog).Progressed
	ping := func(w *Watchdog) { _, _ = w.Write([]byte(":\n")) }
	nothing := func(*Watchdog) {}
	const forEver = time.Hour
	for name, test := range map[string]struct {
		first, eachSecond func(*Watchdog)
		want              time.Duration
	}{
		"no token":              {nothing, nothing, time.Minute},
		"pings and no token":    {nothing, ping, time.Minute},
		"a token, then silence": {token, nothing, 5 * time.Second},
		"a token, then pings":   {token, ping, time.Minute + 5*time.Second},
		"slow tokens":           {token, func(w *Watchdog) { ping(w); token(w) }, forEver},
		"finished, then pings":  {func(w *Watchdog) { token(w); w.Finishing() }, ping, 2 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, w := Watch(t.Context(), Timeouts{FirstToken: time.Minute, Idle: 5 * time.Second, Closing: 2 * time.Second})
			defer w.Close()
			start := time.Now()
			for test.first(w); ctx.Err() == nil && time.Since(start) < forEver; test.eachSecond(w) {
				time.Sleep(time.Second)
				synctest.Wait()
			}
			if got := time.Since(start); got != test.want {
				t.Errorf("%s: it lasted %s, want %s", name, got, test.want)
			}
		})
	}
}
