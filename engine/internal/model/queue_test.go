package model_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/semaphore"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

func TestAServersModelsShareOneQueue(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithModels("a", "b", "c", "d", "e"))
	hold := make(chan struct{})
	fake.Script(fakemodel.Step{Text: "First", Hold: hold})
	server := dial(t, model.Config{BaseURL: fake.URL})
	start := func(ctx context.Context, name string, until model.Draft) <-chan error {
		m, err := server.Load(ctx, name, nil)
		if err != nil {
			t.Fatal(err)
		}
		reached, done := make(chan struct{}), make(chan error, 1)
		go func() {
			_, err := m.Ask(ctx, model.Question{Prefix: prefix(m), Conversation: hello}, func(d model.Draft) {
				if d == until {
					close(reached)
				}
			})
			done <- err
		}()
		<-reached
		return done
	}
	queued := model.Draft{Queued: true}
	leaving, leave := context.WithCancel(t.Context())
	a := start(t.Context(), "a", model.Draft{Text: "First"})
	b, c, d, e := start(t.Context(), "b", queued), start(leaving, "c", queued), start(t.Context(), "d", queued), start(t.Context(), "e", queued)
	leave()
	if err := <-c; !errors.Is(err, context.Canceled) || len(fake.Requests()) != 1 {
		t.Errorf("leaving the queue gives %v, after %d requests", err, len(fake.Requests()))
	}
	close(hold)
	if err := errors.Join(<-a, <-b, <-d, <-e); err != nil {
		t.Error(err)
	}
	var order []string
	for _, request := range fake.Requests() {
		order = append(order, request.Model)
	}
	if slices.Sort(order); strings.Join(order, "") != "abde" {
		t.Errorf("the models served were %s", order)
	}
}

func TestTheQueueServesInOrderOfArrival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, order := semaphore.NewWeighted(1), ""
		queue.TryAcquire(1)
		for _, name := range "abcde" {
			go func() {
				if model.EnterQueue(t.Context(), queue, ignore) == nil {
					order += string(name)
					queue.Release(1)
				}
			}()
			synctest.Wait()
		}
		queue.Release(1)
		if synctest.Wait(); order != "abcde" {
			t.Errorf("they were served in the order %s", order)
		}
	})
}
