package document

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

func writeMarkdown(out io.Writer, data []byte, address string) error {
	page, err := html.Parse(bytes.NewReader(data))
	if err != nil {
		return errDamaged
	}
	for node := range page.Descendants() { // an image in a data: URL would fill a model's window
		node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return strings.HasPrefix(a.Val, "data:") })
	}
	markdown := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin(
		table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve), table.WithHeaderPromotion(true),
	)))
	for _, tag := range []string{"svg", "template"} {
		markdown.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityStandard)
	}
	text, err := markdown.ConvertNode(page, converter.WithDomain(address))
	if err != nil {
		return errDamaged
	}
	_, err = out.Write(text)
	return err
}
