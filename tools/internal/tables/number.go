package tables

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxDigits is the most that a whole number may have and still fit an int64. A longer one is an id.
const maxDigits = 18

// plainNumber rewrites a number such as 1.234,5 as strconv reads it, given the decimal mark.
func plainNumber(text string, mark byte) (string, bool) {
	unsigned, negative := strings.CutPrefix(text, "-")
	if !negative {
		unsigned = strings.TrimPrefix(text, "+")
	}
	mantissa, exponent := unsigned, ""
	if at := strings.LastIndexAny(unsigned, "eE"); at > 0 {
		mantissa, exponent = unsigned[:at], unsigned[at:]
		// Without a sign or a decimal mark, 12e3 is more likely an id.
		if _, err := strconv.ParseInt(exponent[1:], 10, 9); err != nil || !strings.ContainsAny(unsigned, "+-.,") {
			return "", false
		}
	}
	whole, fraction, marked := strings.Cut(mantissa, string(rune(mark)))
	if !allDigits(fraction) || whole == "" && fraction == "" || marked && fraction == "" {
		return "", false
	}
	if allDigits(whole) && (mark == '.' || !marked) {
		return text, true
	}
	whole, ok := ungroup(whole, mark)
	return onlyIf(negative, "-") + whole + onlyIf(marked, ".") + fraction + exponent, ok
}

// ungroup drops the separators between thousands.
func ungroup(whole string, mark byte) (string, bool) {
	at := strings.IndexFunc(whole, func(r rune) bool { return r < '0' || r > '9' })
	if at < 0 {
		return whole, true
	}
	separator, _ := utf8.DecodeRuneInString(whole[at:])
	if at == 0 || at > 3 || whole[0] == '0' || separator == rune(mark) || !strings.ContainsRune(".,'’ \u00a0\u202f", separator) {
		return "", false
	}
	groups := strings.Split(whole, string(separator))
	for _, group := range groups[1:] {
		if len(group) != 3 || !allDigits(group) {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

// cutUnit takes a currency sign or a percent sign off a cell.
func cutUnit(cell string) (rest string, unit rune) {
	unsigned, negative := strings.CutPrefix(cell, "-")
	if first, size := utf8.DecodeRuneInString(unsigned); first == '$' || first >= utf8.RuneSelf && unicode.Is(unicode.Sc, first) {
		return onlyIf(negative, "-") + strings.TrimSpace(unsigned[size:]), first
	}
	if last, size := utf8.DecodeLastRuneInString(cell); last == '%' || last == '$' || last >= utf8.RuneSelf && unicode.Is(unicode.Sc, last) {
		return strings.TrimSpace(cell[:len(cell)-size]), last
	}
	return cell, 0
}

// isID reports whether a plain number would lose something as a number: 007, +4915112345678 or twenty digits.
func isID(plain string) bool {
	const phoneLength = 9
	digits := strings.TrimLeft(plain, "+-")
	return allDigits(digits) && (len(digits) > 1 && digits[0] == '0' || len(digits) > maxDigits || plain[0] == '+' && len(digits) >= phoneLength)
}

// isMissing reports whether a cell among numbers is one of the usual signs that there is none.
func isMissing(cell string) bool {
	if len(cell) > len("#N/A") {
		return false
	}
	switch strings.ToUpper(cell) {
	case "NA", "N/A", "#N/A", "NAN", "NULL", "NONE", "-", "--", "–", "—", "?", `\N`:
		return true
	}
	return false
}
