package config

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"agent/reins/engine"
)

func keysFile() string { return filepath.Join(DataDir(), "keys.json") }

// savedKeys returns none if their file is missing or damaged. The server then asks for a key.
func savedKeys() engine.SavedKeys {
	keys := engine.SavedKeys{File: keysFile()}
	if data, err := readText(keys.File, maxFileSize); err != nil || json.Unmarshal(data, &keys.ByServer) != nil {
		return engine.SavedKeys{}
	}
	return keys
}

// SaveKey keeps the API key of the server at this address, in a file that only the user can read.
func SaveKey(address, key string) error {
	model, err := engine.ModelConfig{BaseURL: address, SavedKeys: savedKeys()}.WithSavedKey(key)
	if err != nil {
		return err
	}
	data, _ := json.MarshalIndent(model.SavedKeys.ByServer, "", "  ") // strings always encode
	if err := writeAtomically(keysFile(), data); err != nil {
		return fmt.Errorf("the key cannot be saved: %w", err)
	}
	return nil
}
