package config

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"
)

func example(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("../../../config.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheExampleHoldsTheDefaults(t *testing.T) {
	if got := load(t, scratch(t, example(t), example(t))); !reflect.DeepEqual(got, defaults()) {
		t.Errorf("\n got %+v\nwant %+v", got, defaults())
	}
}

func TestTheExampleShowsEveryKey(t *testing.T) {
	uncommented := regexp.MustCompile(`(?m)^# (\w+ = |\[)`).ReplaceAllString(example(t), "$1")
	c := load(t, scratch(t, uncommented, ""))
	f, err := readFile(UserFile())
	if err != nil {
		t.Fatal(err)
	}
	for table, want := range c.keys().byTable() {
		values, _ := f.tables[table].(map[string]any)
		if got := slices.Sorted(maps.Keys(values)); !slices.Equal(got, want) {
			t.Errorf("[%s] shows %v, want %v", table, got, want)
		}
	}
}
