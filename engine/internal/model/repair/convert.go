package repair

import "strings"

var (
	wholeNumber = lazily(`^(-?\d+)(?:\.0+)?$`)
	shellPrefix = lazily(`^(?:/usr)?(?:/bin/)?(?:ba)?sh -l?c$`)
)

// as gives the value of the named argument the kind that its tool wants, if nothing is lost by that.
func as(want kind, name string, v value) (value, bool) {
	switch {
	case v.kind == str && (want == object || want == array):
		inner, _, ok := parse(v.text(), true)
		return inner, ok && inner.kind == want
	case v.kind == str && want != null:
		inner, ok := literal(strings.ToLower(strings.TrimSpace(v.text())))
		if !ok {
			return value{}, false
		}
		return as(want, name, inner)
	case v.kind == number && want == integer:
		digits := wholeNumber().FindStringSubmatch(v.raw)
		if digits == nil {
			return value{}, false
		}
		return value{kind: number, raw: digits[1]}, true
	case v.kind == number && want == str:
		return quote(v.raw), true
	case v.kind == array && want == str:
		return fromList(name, v.items)
	}
	return v, v.kind == want
}

// fromList knows the two arguments for which a list of strings has one meaning.
// For any other, such as a file's content, the list itself may be what was meant.
func fromList(name string, list []item) (value, bool) {
	var texts []string
	for _, entry := range list {
		if entry.kind != str {
			return value{}, false
		}
		texts = append(texts, entry.text())
	}
	switch {
	case name == "steps":
		return quote(strings.Join(texts, "\n")), true
	case name == "command" && (len(list) == 1 || len(list) == 3 && shellPrefix().MatchString(texts[0]+" "+texts[1])):
		return list[len(list)-1].value, true
	}
	return value{}, false
}
