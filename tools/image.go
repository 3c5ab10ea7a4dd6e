package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
)

// largestImage is in bytes. The strictest hosted servers take no more.
const largestImage = 5 << 20

// Image is a picture for a model that sees.
type Image struct {
	Type string // such as image/png
	Data []byte
}

// IsImage goes by a file's name alone.
func IsImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(name)))
}

// PrepareImage is read_file for an image that the user has named. Its Result holds the Image, or says what is wrong with it.
func PrepareImage(env Env, name string) (Action, error) {
	from, err := env.locateSource(name)
	if err != nil {
		return Action{}, err
	}
	return env.reading(from.why, from.Name, func(context.Context) Result {
		image, err := from.image()
		if err != nil {
			return failure("unusable image", "%s cannot be sent: %v.", from.Name, err)
		}
		return Result{Output: "[Image: " + from.Name + "]", Note: fmt.Sprintf("image, %d KB", (len(image.Data)+1023)>>10), Image: image}
	}), nil
}

func (s source) image() (*Image, error) {
	file, err := s.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largestImage+1))
	switch kind := http.DetectContentType(data); {
	case err != nil:
		return nil, err
	case len(data) > largestImage:
		return nil, fmt.Errorf("it is over %d MB; scale it down or crop it", largestImage>>20)
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
		return nil, errors.New("it is not a PNG, JPEG, GIF or WebP image; save it as one")
	default:
		return &Image{kind, data}, nil
	}
}
