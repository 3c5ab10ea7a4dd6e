package tools

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// MaxImageSize is in bytes. The strictest hosted servers take no more.
const MaxImageSize = 5 << 20

// Image is a picture for a model that accepts images.
type Image struct {
	Type string // such as image/png
	Data []byte
}

// NewImage finds a picture's type from its content. The error says why a model could not take it.
func NewImage(data []byte) (*Image, error) {
	switch kind := http.DetectContentType(data); {
	case len(data) > MaxImageSize:
		return nil, fmt.Errorf("it is over %d MB; scale it down or crop it", MaxImageSize>>20)
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
		return nil, errors.New("it is not a PNG, JPEG, GIF or WebP image; save it as one")
	default:
		return &Image{Type: kind, Data: data}, nil
	}
}
