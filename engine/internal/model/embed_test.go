package model

import (
	"slices"
	"strings"
	"testing"
)

func TestVectorsComeBackInTheOrderAsked(t *testing.T) {
	for _, body := range []string{
		`{"embeddings": [[1], [2]]}`,
		`{"data": [{"index": 1, "embedding": [2]}, {"index": 0, "embedding": [1]}]}`,
		`{"data": [{"embedding": [1]}, {"embedding": [2]}]}`,
	} {
		if vectors, err := readVectors(strings.NewReader(body), 2); err != nil || !slices.Equal(slices.Concat(vectors...), []float32{1, 2}) {
			t.Errorf("%s: %v, %v", body, vectors, err)
		}
	}
}

func TestVectorsThatCannotBeComparedAreRefused(t *testing.T) {
	for _, body := range []string{
		``, `<html>`, `{}`, `{"embeddings": [[1]]}`, `{"embeddings": [[], []]}`, `{"embeddings": [[1], [1, 2]]}`, `{"embeddings": [[1e99], [1]]}`,
		`{"data": [{"index": 0, "embedding": [1]}, {"index": 0, "embedding": [2]}]}`,
	} {
		if vectors, err := readVectors(strings.NewReader(body), 2); err == nil {
			t.Errorf("%s: %v", body, vectors)
		}
	}
}
