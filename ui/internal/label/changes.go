package label

import (
	"fmt"
	"strings"

	"agent/reins/themes"
)

// Lines counts what a change added and removed: "+2 −1".
func Lines(theme *themes.Theme, added, removed int) string {
	var counts []string
	if added > 0 {
		counts = append(counts, theme.Added.Render(fmt.Sprintf("+%d", added)))
	}
	if removed > 0 {
		counts = append(counts, theme.Removed.Render(fmt.Sprintf("−%d", removed)))
	}
	return strings.Join(counts, " ")
}

// Plural counts things whose plural takes an s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
