package secret

import (
	"strings"
	"testing"
)

func TestSecretsAreFoundWhereverTheyStand(t *testing.T) {
	const random = "q7Zr2Lm9Xv4Tb8Nc1Kd6Wf3Hs5Jp0Ya2Ge7U"
	for text, want := range map[string]string{
		"-----BEGIN OPENSSH PRIVATE KEY-----\r\n" + random: "private key",
		"AKIA" + strings.ToUpper(random[:16]):              "AWS access key",
		"ghp_" + random:                                    "GitHub token",
		"xoxb-" + random:                                   "Slack token",
		"OPENAI_API_KEY=sk-proj-" + random:                 "API key",
		"hf_" + random:                                     "access token",
		"Authorization: Bearer " + random:                  "access token",
		"eyJ" + random + ".eyJ" + random + "." + random:    "access token",
		"postgres://app:s3cr3t-pw@db/shop":                 "password",
		"My password is hunter22.":                         "password",
		"the password for the staging db is Tr0ub4dor":     "password",
		`{"password": "correct-horse"}`:                    "password",
		"DB_PASSWORD=letmein99":                            "password",
		"aws_secret_access_key = " + random:                "key or token",
		"my API key is " + random:                          "key or token",
	} {
		for _, whole := range []string{text, "Why does this fail?\n" + text + "\nThanks"} {
			if got := Find(whole); got != want {
				t.Errorf("%q: got %q, want %q", whole, got, want)
			}
		}
	}
}

func TestTalkOfSecretsIsNone(t *testing.T) {
	for _, text := range []string{
		"", "Fix the password reset form", "the password is required", "password: ${DB_PASSWORD}", "password = hash256(input)",
		"token := lexer.NextTokenOrComment()", "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx1", "api_key = 'your-api-key-goes-here-123'",
		"see commit 891f590c2b7d4e6f8a0b1c3d5e7f9a1b2c4d6e8f", "the task-runner-for-the-2nd-release branch", "http://box:11434/v1",
		"it starts with -----BEGIN RSA PRIVATE KEY----- and so on", "set npm_config_registry_mirror_2", "postgres://user:password@host/db",
	} {
		if kind := Find(text); kind != "" {
			t.Errorf("%q was taken for a %s", text, kind)
		}
	}
}

func BenchmarkFindInALongMessage(b *testing.B) {
	text := strings.Repeat("the task- passes its token to https://box as a key\n", 20_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}
