package model

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const (
	maxQuote       = 400 // characters
	shortestSecret = 4   // hiding a value such as "1" would only garble the message
	hidden         = "[hidden]"
)

// secrets returns what hides the key, the headers' values and any credentials in the address.
func secrets(config Config, base *url.URL) *strings.Replacer {
	password, _ := base.User.Password()
	values := []string{config.APIKey, password}
	if base.User != nil {
		values = append(values, base64.StdEncoding.EncodeToString([]byte(base.User.Username()+":"+password)))
	}
	if password == "" {
		values = append(values, base.User.Username()) // a token in the name's place
	}
	for _, value := range config.Headers {
		_, token, _ := strings.Cut(value, " ") // as in "Bearer token"
		values = append(values, strings.TrimSpace(value), strings.TrimSpace(token))
	}
	for _, query := range base.Query() {
		values = append(values, query...)
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if len(value) >= shortestSecret {
			inJSON, _ := json.Marshal(value)
			for _, form := range []string{value, url.QueryEscape(value), string(inJSON[1 : len(inJSON)-1]), strings.ReplaceAll(value, "/", `\/`)} {
				pairs = append(pairs, form, hidden)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

// quote makes a server's words fit for a message: one short line, with no secret or control character in it.
func (l *link) quote(text string) string {
	words := strings.FieldsFunc(l.secrets.Replace(text), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return strings.TrimSuffix(shorten(strings.Join(words, " "), maxQuote), ".")
}

// shorten keeps both ends of a text with more than most characters.
func shorten(text string, most int) string {
	line := []rune(text)
	if len(line) <= most {
		return text
	}
	return string(line[:most/2]) + " … " + string(line[len(line)-most/2:])
}
