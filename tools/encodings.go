package tools

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"agent/reins/tools/internal/place"
)

// namedEncoding leaves UTF-8 undecoded, so that faults in it can be seen and reported.
func namedEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil || named == encoding.Replacement {
		return nil, fmt.Errorf("There is no encoding %.40q. Leave it out, or try gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16le.", name)
	}
	if canonical, _ := htmlindex.Name(named); canonical == "utf-8" {
		return encoding.Nop, nil
	}
	return named, nil
}

// encodings remembers what files were read as, so that changes are saved the same way. It goes by the hash
// of the content, and so does not outlast a conversion. A nil one remembers nothing.
type encodings struct{ byHash sync.Map }

// learn ignores a name that does not fit the file, and one given for a file that is good UTF-8.
func (e *encodings) learn(at place.Place, named encoding.Encoding) {
	if named == encoding.Nop {
		return
	}
	if plain, err := at.Read(encoding.Nop); err == nil && utf8.ValidString(plain.Text) {
		return
	}
	if file, err := at.Read(named); err == nil && file.Lossless() {
		e.set(file.Hash(), named)
	}
}

func (e *encodings) set(hash string, named encoding.Encoding) {
	if e != nil && named != encoding.Nop {
		e.byHash.Store(hash, named)
	}
}

func (e *encodings) of(at place.Place) encoding.Encoding {
	if hash, err := hashAt(at); e != nil && err == nil {
		if named, known := e.byHash.Load(hash); known {
			return named.(encoding.Encoding)
		}
	}
	return encoding.Nop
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
