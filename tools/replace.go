package tools

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"

	"agent/reins/tools/internal/place"
)

// ErrChanged is Replace's error for a path that no longer holds what was expected.
var ErrChanged = errors.New("it has changed")

// Replace gives a path, as in Change.Path, exactly content, or removes it, with the care that the file tools take.
// It does so only if the file has the hash expectHash; an empty one expects that there is no file.
func Replace(workspace, path, expectHash string, content []byte, remove bool) error {
	at := place.Resolve(workspace, path)
	if at.Name != path { // it has become a link
		return ErrChanged
	}
	switch hash, err := hashAt(at); {
	case errors.Is(err, place.ErrFolder), errors.Is(err, place.ErrSpecial), err == nil && hash != expectHash:
		return ErrChanged
	case err != nil:
		return err
	case remove:
		return at.Remove()
	}
	return at.Write(content)
}

// hashAt is empty if there is no file.
func hashAt(at place.Place) (string, error) {
	file, err := at.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}
