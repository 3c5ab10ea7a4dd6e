package config

import (
	"maps"
	"os"
	"runtime"
	"testing"
)

func TestSavedKeysAreTheUsersAloneAndReachEveryProfile(t *testing.T) {
	from := scratch(t, "profiles.far.base_url = 'https://two.test/v1'", "")
	for address, key := range map[string]string{"https://one.test/v1": "first", "two.test/v1": "second"} {
		if err := SaveKey(address, key); err != nil {
			t.Fatal(err)
		}
	}
	if info, err := os.Stat(keysFile()); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	got := load(t, from).Engine.Profiles["far"].SavedKeys.ByServer
	if !maps.Equal(got, map[string]string{"https://one.test": "first", "https://two.test": "second"}) {
		t.Errorf("got %v", got)
	}
}
