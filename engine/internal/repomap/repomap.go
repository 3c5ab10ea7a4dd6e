// Package repomap tells a model which files of a large workspace bear on a request. Start at [Map].
//
//	words.go  matching the request's words with names
//	scan.go   reading files for their definitions, within limits
package repomap

import (
	"cmp"
	"context"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/check"
)

const (
	maxFilesShown       = 8
	maxDefinitionsShown = 3
	minScore            = 0.5 // below it, a file matches only words that most files have
)

// Map returns the top folders, and the files whose paths and definitions best match the request's rare words.
// It takes at most maxBytes, and is empty if it has nothing to say.
func Map(ctx context.Context, workspace, request string, maxBytes int) string {
	terms := termsOf(request)
	found := scan(ctx, workspace, terms)
	text := topLevel(found.files, maxBytes/3)
	heading := "\nMay bear on the request:"
	for _, f := range rank(found, len(terms.words)) {
		if line := heading + "\n" + f.describe(); len(text)+len(line) <= maxBytes {
			text, heading = text+line, ""
		}
	}
	return strings.TrimSpace(text)
}

// topLevel names the folders, the fullest first, and then the files beside them.
func topLevel(files []file, room int) string {
	counts := map[string]int{}
	for _, f := range files {
		if folder, _, nested := strings.Cut(f.path, "/"); nested {
			counts[folder+"/"] += 2
		} else {
			counts[f.path] = 1
		}
	}
	text, separator := "", "At the top: "
	for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }) {
		if strings.HasPrefix(name, ".") {
			continue
		}
		if len(text+separator+name+", …") > room {
			if text != "" {
				text += ", …"
			}
			break
		}
		text, separator = text+separator+name, ", "
	}
	return text
}

// rank returns the best files, each with its definitions in order of merit.
func rank(found findings, terms int) []file {
	weights := rarities(found, terms)
	var ranked []file
	for _, f := range found.files {
		if len(f.hits) > 0 || len(f.definitions) > 0 {
			f.weigh(weights)
			ranked = append(ranked, f)
		}
	}
	slices.SortStableFunc(ranked, func(a, b file) int { return cmp.Compare(b.score, a.score) })
	ranked = ranked[:min(len(ranked), maxFilesShown)]
	if weak := slices.IndexFunc(ranked, func(f file) bool { return f.score < max(ranked[0].score/3, minScore) }); weak >= 0 {
		return ranked[:weak]
	}
	return ranked
}

// rarities weighs each term by how few files have it. Their text counts too: "the" is rare in names, but not in comments.
func rarities(found findings, terms int) []float64 {
	inPaths, weights := make([]int, terms), make([]float64, terms)
	for _, f := range found.files {
		for _, h := range f.hits {
			inPaths[h.term]++
		}
	}
	for term := range weights {
		share := max(float64(inPaths[term]+1)/float64(len(found.files)+1), float64(found.inTexts[term]+1)/float64(found.sampled+len(found.files)/100+2))
		weights[term] = max(-math.Log(share), 0.01)
	}
	return weights
}

// weigh counts each term once, where it is strongest, so that a long file does not win by its length.
func (f *file) weigh(weights []float64) {
	strongest := make([]float64, len(weights))
	for i, d := range f.definitions {
		for _, h := range d.hits {
			f.definitions[i].score += h.strength * weights[h.term]
			strongest[h.term] = max(strongest[h.term], h.strength)
		}
	}
	for term, strength := range strongest {
		f.score += strength * weights[term] / 2
	}
	for _, h := range f.hits {
		f.score += h.strength * weights[h.term]
	}
	slices.SortStableFunc(f.definitions, func(a, b definition) int { return cmp.Compare(b.score, a.score) })
	if len(f.definitions) > 0 {
		f.score += f.definitions[0].score / 2
	}
	if check.IsTest(f.path) {
		f.score /= 2
	}
}

func (f file) describe() string {
	var names []string
	for _, d := range f.definitions {
		if len(names) < maxDefinitionsShown && d.score >= f.definitions[0].score/2 && !slices.Contains(names, d.name) {
			names = append(names, d.name)
		}
	}
	if names == nil {
		return f.path
	}
	return f.path + ": " + strings.Join(names, ", ")
}

// pathHits counts a file's own name for more than its folders.
func pathHits(terms *terms, name string) []hit {
	folder, base := path.Split(name)
	hits := terms.match(strings.TrimSuffix(base, path.Ext(base)))
	for part := range strings.SplitSeq(folder, "/") {
		for _, h := range terms.match(part) {
			if !slices.ContainsFunc(hits, func(other hit) bool { return other.term == h.term }) {
				hits = append(hits, hit{h.term, h.strength * 0.7})
			}
		}
	}
	if len(hits) > 0 && strings.Contains(base, ".") && strings.Contains(terms.request, base) {
		hits[0].strength += 2
		if folder != "" && strings.Contains(terms.request, name) {
			hits[0].strength += 4
		}
	}
	return hits
}
