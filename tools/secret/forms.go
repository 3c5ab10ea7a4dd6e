package secret

import (
	"slices"
	"strings"
)

// form is how one service's tokens look.
type form struct {
	kind, prefix string
	chars        class // of what follows the prefix
	least        int   // how many of them
}

var forms = []form{
	{"AWS access key", "AKIA", upper | digit, 16},
	{"AWS access key", "ASIA", upper | digit, 16},
	{"GitHub token", "ghp_", alphanumeric, 30},
	{"GitHub token", "gho_", alphanumeric, 30},
	{"GitHub token", "ghu_", alphanumeric, 30},
	{"GitHub token", "ghs_", word, 30},
	{"GitHub token", "ghr_", alphanumeric, 30},
	{"GitHub token", "github_pat_", word, 30},
	{"GitLab token", "glpat-", urlSafe | dot, 20},
	{"Slack token", "xoxb-", urlSafe, 20},
	{"Slack token", "xoxp-", urlSafe, 20},
	{"Slack token", "xoxa-", urlSafe, 20},
	{"Slack token", "xapp-", urlSafe, 30},
	{"Slack webhook", "hooks.slack.com/services/", alphanumeric | base64Sign, 40},
	{"Discord webhook", "discord.com/api/webhooks/", urlSafe | base64Sign, 60},
	{"Stripe key", "sk_live_", alphanumeric, 16},
	{"Stripe key", "sk_test_", alphanumeric, 16},
	{"Stripe key", "rk_live_", alphanumeric, 16},
	{"Stripe key", "whsec_", alphanumeric | base64Sign, 24},
	{"API key", "sk-", urlSafe, 20},
	{"Groq key", "gsk_", alphanumeric, 30},
	{"xAI key", "xai-", alphanumeric, 40},
	{"Perplexity key", "pplx-", alphanumeric, 40},
	{"Replicate token", "r8_", alphanumeric, 30},
	{"Google key", "AIza", urlSafe, 30},
	{"Google token", "ya29.", urlSafe | dot, 30},
	{"Google client secret", "GOCSPX-", urlSafe, 20},
	{"Hugging Face token", "hf_", alphanumeric, 30},
	{"npm token", "npm_", alphanumeric, 30},
	{"PyPI token", "pypi-AgE", urlSafe, 20},
	{"Docker token", "dckr_pat_", urlSafe, 20},
	{"SendGrid key", "SG.", urlSafe | dot, 60},
	{"DigitalOcean token", "dop_v1_", alphanumeric, 40},
	{"Shopify token", "shpat_", alphanumeric, 30},
	{"Vault token", "hvs.", urlSafe, 24},
	{"Tailscale key", "tskey-", urlSafe, 24},
	{"age key", "AGE-SECRET-KEY-1", upper | digit, 50},
	{"JSON web token", "eyJ", urlSafe | dot, 50},
}

func (f form) match(text string, at int) (span, bool) {
	if !strings.HasPrefix(text[at:], f.prefix) || !startsToken(text, at) {
		return span{}, false
	}
	body := strings.TrimRight(run(text, at+len(f.prefix), f.chars), ".")
	found := span{at, at + len(f.prefix) + len(body), f.kind, byForm}
	switch {
	case len(body) < f.least || isExample(body):
		return found, false
	case f.prefix == "eyJ": // any JSON in base64 starts so
		return found, strings.Contains(body, ".eyJ") && strings.Count(body, ".") == 2
	case f.chars == upper|digit:
		return found, len(body) == f.least || f.least > 16 // AWS's have one length
	}
	return found, looksRandom(body) || len(f.prefix) > 3 && has(body, digit) || hasRunOf(body, alphanumeric, 20) && has(body, digit)
}

// startsToken rules out the middle of a word or of base64. It allows the end of an escape, such as \n, %3D or a colour.
func startsToken(text string, at int) bool {
	before := text[max(0, at-12):at]
	if before == "" || !is(before[len(before)-1], alphanumeric) {
		return true
	}
	colour := strings.TrimRight(strings.TrimRight(before, "mK"), "0123456789;")
	return len(before) > 1 && before[len(before)-2] == '\\' || len(before) > 2 && before[len(before)-3] == '%' || strings.HasSuffix(colour, "\x1b[")
}

func matchBearer(text string, at int) (span, bool) {
	found, ok := matchScheme(text, at, "bearer ", "bearer token")
	return found, ok && looksRandom(text[found.start:found.end])
}

func matchBasic(text string, at int) (span, bool) {
	found, ok := matchScheme(text, at, "basic ", "login")
	return found, ok && has(text[found.start:found.end], upper) && strings.Contains(strings.ToLower(text[max(0, at-20):at]), "authorization")
}

// matchScheme finds the credentials in an Authorization header.
func matchScheme(text string, at int, scheme, kind string) (span, bool) {
	if !hasPrefixFold(text[at:], scheme) {
		return span{}, false
	}
	start := at + len(scheme)
	value := strings.TrimRight(run(text, start, token), ".")
	return span{start, start + len(value), kind, distinctive}, len(value) >= 12 && !isExample(value)
}

// matchLogin finds the password in an address, or a token in the place of the user's name.
func matchLogin(text string, at int) (span, bool) {
	if !strings.HasPrefix(text[at:], "://") {
		return span{}, false
	}
	start := at + len("://")
	authority := text[start:min(len(text), start+300)]
	if end := strings.IndexAny(authority, "\"'`<>\\ \t\r\n"); end >= 0 {
		authority = authority[:end]
	}
	authority = withoutPath(authority)
	end := strings.LastIndexByte(authority, '@')
	if end < 0 || end == len(authority)-1 {
		return span{}, false
	}
	user, password, _ := strings.Cut(authority[:end], ":")
	if len(user) >= 20 && looksRandom(user) && !isExample(user) {
		return span{start, start + len(user), "token in an address", distinctive}, true
	}
	found := span{start + end - len(password), start + end, "password in an address", byForm}
	if rankOf(password) == distinctive {
		found.rank = distinctive
	}
	return found, isLiteral(password) && password != user && !slices.Contains([]string{"pass", "passwd", "password", "secret", "token"}, strings.ToLower(password))
}

// withoutPath cuts an address at its first slash, unless that is in a random password.
func withoutPath(address string) string {
	host, _, _ := strings.Cut(address, "/")
	login, server, _ := strings.Cut(address, "@")
	_, port, _ := strings.Cut(host, ":")
	if password := strings.TrimPrefix(login, strings.TrimSuffix(host, port)); len(login) > len(host) && has(port, letter) && run(password, 0, alphanumeric|base64Sign) == password && looksRandom(password) {
		server, _, _ = strings.Cut(server, "/")
		return address[:min(len(address), len(login)+1+len(server))]
	}
	return host
}

// matchAWSPair finds the secret key in the column after an access key's ID.
func matchAWSPair(text string, at int) (span, bool) {
	start := at + len("AKIA") + 16 + 1
	if !strings.HasPrefix(text[at:], "AKIA") || start > len(text) || text[start-1] != ',' {
		return span{}, false
	}
	value := run(text, start, alphanumeric|base64Sign)
	return span{start, start + len(value), "AWS secret key", distinctive}, len(value) == 40 && !isExample(value)
}

// matchPrivateKey reads a PEM heading. It finds a key that is on the same line, as in JSON, or says that the key is open.
func matchPrivateKey(text string, at int) (found span, open bool) {
	line := text[at:min(len(text), at+longestValue)]
	line = line[:lineEnd(line, 0)]
	heading, rest, _ := strings.Cut(line, "-----")
	if !strings.Contains(heading, "PRIVATE KEY") {
		return span{}, false
	}
	body, _, closed := strings.Cut(strings.TrimRight(rest, "\r\n"), "-----END")
	if start := at + len(line) - len(rest); hasRunOf(body, alphanumeric|base64Sign, 40) && !strings.Contains(body, prefix) {
		return span{start, start + len(body), "private key", distinctive}, false
	}
	return span{}, !closed && !hasRunOf(body, letter, 2) // in a sentence, no key follows
}

// matchKeyLine finds one line of a private key. Each is a secret of its own, so that lines keep their numbers.
func matchKeyLine(text string, start, end int) (found span, open bool) {
	line := text[start:end]
	if strings.Contains(line, "-----END") {
		return span{}, false
	}
	for at := start; at < end; at++ {
		if at == start && text[at] == '+' && len(strings.TrimSpace(line))%2 == 1 { // a diff's mark, as a key's lines are even
			continue
		}
		piece := run(text[:end], at, alphanumeric|base64Sign)
		if len(piece) > found.end-found.start {
			found = span{at, at + len(piece), "private key", distinctive}
		}
		at += len(piece)
	}
	if found.end-found.start >= 16 && looksRandom(text[found.start:found.end]) {
		return found, true
	}
	// A blank line or a header may come before the key. Anything else means that the heading stood alone, as in code.
	return span{}, len(strings.TrimSpace(line)) < 2 || strings.Contains(line, ": ") || strings.Contains(line, prefix) || found.end-found.start >= 40
}

// matchKeyEnd finds the lines that lead up to a private key's END line, for a text that lacks its BEGIN line.
func matchKeyEnd(text string, at int) (spans []span) {
	if !strings.Contains(text[at:min(at+longestName, lineEnd(text, at))], "PRIVATE KEY") {
		return nil
	}
	end := strings.LastIndexByte(text[:at], '\n') + 1
	for least := 0; end > 0; least = 40 { // only the last line may be short
		start := strings.LastIndexByte(text[:end-1], '\n') + 1
		found, _ := matchKeyLine(text, start, end)
		if found.end-found.start < least || strings.Contains(text[start:end], "-----") {
			break
		}
		if end = start; found.end > found.start {
			spans = append(spans, found)
		}
	}
	return spans
}
