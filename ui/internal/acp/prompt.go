package acp

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	sdk "github.com/coder/acp-go-sdk"
)

var errNotText = errors.New("reins takes only text and files from an editor; save that as a file, and name it as @path")

// messageOf joins a prompt's blocks. A link becomes an @ mention, so that the file is read through the gate.
// Embedded text, which may not have been saved yet, follows the user's words.
func messageOf(blocks []sdk.ContentBlock, folder string) (string, error) {
	var words, embedded strings.Builder
	for _, block := range blocks {
		var piece string
		switch {
		case block.Text != nil:
			piece = block.Text.Text
		case block.ResourceLink != nil:
			piece = linkTo(block.ResourceLink.Uri, folder).mention()
		case block.Resource == nil:
			return "", errNotText
		case block.Resource.Resource.TextResourceContents != nil:
			resource := block.Resource.Resource.TextResourceContents
			piece = linkTo(resource.Uri, folder).String()
			fmt.Fprintf(&embedded, "\n\n%s:\n%s", piece, fenced(resource.Text))
		case block.Resource.Resource.BlobResourceContents != nil:
			link := linkTo(block.Resource.Resource.BlobResourceContents.Uri, folder)
			if !link.isFile {
				return "", errNotText
			}
			piece = link.mention()
		}
		if runTogether(words.String(), piece) {
			words.WriteByte(' ')
		}
		words.WriteString(piece)
	}
	return words.String() + embedded.String(), nil
}

func runTogether(left, right string) bool {
	return left != "" && right != "" && strings.TrimRightFunc(left, unicode.IsSpace) == left && strings.TrimLeftFunc(right, unicode.IsSpace) == right
}

// link is what a URI names.
type link struct {
	name   string // a path, from the workspace if it is inside; or else the URI
	lines  string // such as ":10-20", or ""
	isFile bool
}

func linkTo(uri, folder string) link {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" || address.Host != "" && address.Host != "localhost" {
		return link{name: uri}
	}
	path := filepath.FromSlash(address.Path)
	if drive := strings.TrimPrefix(path, `\`); filepath.VolumeName(drive) != "" {
		path = drive
	}
	info, err := os.Stat(path)
	found := link{name: path, lines: linesIn(address.Fragment), isFile: err == nil && info.Mode().IsRegular()}
	if inside, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(inside) {
		found.name = inside
	}
	return found
}

// linesIn reads a URI's fragment: L10, L10-20, L10:20 or L10-L20.
func linesIn(fragment string) string {
	var first, last uint
	switch n, _ := fmt.Sscanf(strings.NewReplacer(":", "-", "-L", "-").Replace(fragment), "L%d-%d", &first, &last); n {
	case 1:
		return fmt.Sprintf(":%d", first)
	case 2:
		return fmt.Sprintf(":%d-%d", first, last)
	}
	return ""
}

func (l link) String() string { return l.name + l.lines }

func (l link) mention() string {
	switch {
	case !l.isFile:
		return l.String()
	case strings.Contains(l.name, `"`):
		return "@'" + l.name + "'" + l.lines
	}
	return `@"` + l.name + `"` + l.lines
}
