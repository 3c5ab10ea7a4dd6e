package model

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"agent/reins/engine/internal/model/transport"
)

func TestAServerThatLoadsForEverIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		err := retrier{3, time.Second}.whileBusy(t.Context(), func() error { return &transport.Error{Kind: ErrLoading, Transient: true} })
		if waited := time.Since(began).Round(time.Minute); !errors.Is(err, ErrLoading) || waited != maxLoading {
			t.Errorf("after %s, it gave %v", waited, err)
		}
	})
}
