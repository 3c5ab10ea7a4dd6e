package secret_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent/reins/tools/secret"
)

const (
	random  = "q7Zr2Lm9Xv4Tb8Nc1Kd6Wf3Hs5Jp0Ya2Ge7U"
	keyLine = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	begin   = "-----BEGIN " + "PRIVATE KEY-----"
	end     = "-----END " + "PRIVATE KEY-----"
)

func newMask() *secret.Mask {
	return secret.NewMask(func() []byte { return []byte("salt") })
}

var placeholder = regexp.MustCompile(`HIDDEN_SECRET_[0-9a-f]{8}`)

// marked has each secret between « and ».
var marked = []string{
	"«AKIA" + strings.ToUpper(random[:16]) + "»", "using «ghp_" + random + "».", "«xoxb-" + random + "»", "«hf_" + random + "»",
	"OPENAI_API_KEY=«sk-proj-" + random + "»", "\x1b[31m«sk_live_" + random + "»\x1b[m", `{"log": "a\n«ghp_` + random + `»\n"}`,
	"-«sk_live_" + random + "»", "«eyJ" + random + ".eyJ" + random + "." + random + "»",
	"Authorization: Bearer «" + random + "»", "authorization: Basic «dXNlcjpodW50ZXIyMg==»",
	"postgres://app:«s3cr3t-pw»@db/shop", "redis://:«p@ss»@cache", "origin\thttps://«" + random + "»@git.test/a.git (fetch)",
	"DB_PASSWORD=«letmein99»", "export PGPASSWORD='«Tr0ub4dor&3»'", `db_password = "«hunter22»"`, "  password: «hunter22»",
	`{"apiKey":"«` + random + `»","n":1}`, `"{\"client_secret\": \"«` + random + `»\"}"`, "aws_secret_access_key = «" + random + "/+a1»",
	"mysql --password=«hunter22» shop", "tool --api-key «" + random + "» run", "<password>«hunter22»</password>",
	"https://api.test/v1?access_token=«" + random + "»&page=2", "SECRET_KEY_BASE: «9f86d081884c7d659a2feaa0c55ad015»",
	"//registry.test/:_authToken=«" + random + "»", "password = '«hunter2222»'\nlogged in with «hunter2222»",
	"SECRET_KEY = '«$k39x!q2m@7v#p5(w8z)r4t^y6u&i1o*a0s-d_f+g=h»'", `API_KEY: str = "«` + random + `»"`, `const apiKey string = "«` + random + `»"`,
	"define('DB_PASSWORD', '«Wp9xQ2vL7rTz»');", "os.environ.get('API_KEY', '«" + random + "»')", "ENV API_TOKEN «" + random + "»",
	"- name: DB_PASSWORD\n  value: \"«hunter22»\"\n- name: HOST\n  value: db1.internal", `<add key="ApiKey" value="«` + random + `»"/>`,
	"POSTGRES_PASSWORD: «my_db_pass_2024»", "MYSQL_PASSWORD: «Summer.2024»", "password: «Ab3;k9Lm&2Qx7zW»", "?password=«hunter22»&page=2",
	"Server=db;Password=«hunter22»;User=me", `password = "«$Xk92mQp7Lz»"`, "PASS=«Hj7kL2mN9pQ» DBPASS=«Hj7kL2mN9pZ»",
	"postgres://app:«Ab3/k9Lm2Qx7»@db/shop", "me,«AKIA" + strings.ToUpper(random[:16]) + "»,«" + random + "/+a1»,https://aws.test",
	"HEAD:.env:2:DB_PASSWORD=«oldhorsebattery»", "password = «hunter22»\nbut hunter22 may be a variable",
	begin + "\r\n«" + keyLine + "»\r\n«" + random + "»\r\n" + end + "\r\n" + strings.ToLower(random),
	`"private_key": "` + begin + `«\n` + keyLine + `\n»` + end + `\n"`,
	"--- a/.env\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-MAILER=«9f86d081884c7d659a2feaa0c55ad015»\n-DB_PASS=«tiger»\n-PORT=8080\ndiff --git a/b b/b\n--- a/b\n+++ b/b\n+SUM=" + random,
}

func TestSecretsAreHiddenAndNothingAroundThem(t *testing.T) {
	for _, text := range marked {
		text = "Why does this fail?\n" + text + "\nThanks"
		want := regexp.MustCompile(`«.*?»`).ReplaceAllString(text, "■")
		mask, plain := newMask(), strings.NewReplacer("«", "", "»", "").Replace(text)
		hidden := mask.Hide(plain)
		if got := placeholder.ReplaceAllString(hidden, "■"); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if mask.Hide(hidden) != hidden || mask.Restore(hidden) != plain {
			t.Errorf("%q changes when it is hidden again, or does not come back", hidden)
		}
	}
}

func TestOrdinaryTextIsLeft(t *testing.T) {
	for _, text := range []string{
		"", "Fix the password reset form", "password: ${DB_PASSWORD}", "password = hash256(input)", `"password": "Password"`,
		"token := lexer.NextTokenOrComment()", "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx1", "api_key = 'your-api-key-goes-here-123'",
		"see commit 891f590c2b7d4e6f8a0b1c3d5e7f9a1b2c4d6e8f", "the task-runner-for-the-2nd-release branch", "http://box:11434/v1",
		"it starts with " + begin + " and so on\nsum = " + random, "set npm_config_registry_mirror_2", "postgres://user:password@host/db",
		`key: "550e8400-e29b-41d4-a716-446655440000"`, `"integrity": "sha512-` + keyLine + `=="`, `token_id = "` + random + `"`,
		"password = self.password2", "if password == hunter22 {", "sk-learn-is-a-library-for-python", "PUBLIC_KEY=" + random,
		"password_file = /run/secrets/db1", `"js-tokens": "^4.0.0"`, "golang.org/x/oauth2 v0.36.0 h1:" + random + "=", "ssh://git@host:22/a",
		`const tokenExpired = "ERR_TOKEN_HAS_EXPIRED_V2"`, "--- PASS: TestSHA256Sum (0.00s)", `"NextToken": "` + random + `"`, "KMS_ID_KEY = 'fs.s3.cse.kms.keyId'",
		"hashedPassword: Uint8Array;", "const password2 = password1;", "password = password1", "create(password=b64value, x=1)", "struct U { password: Base64String }",
		"val password: String? = null", "PASSWORD: config.password1", `fields = ("password1", "password2")`, `password = "$newValue1"`,
		`password: "$2a$10$N9qo8uLOickgx2ZMRZoMye"`, "- name: DB_PASSWORD\n  valueFrom: secret1", "CACHE_BYPASS=cookie1", "http://box:8080/" + random + "@v1",
		"--- a/server.pem\n+++ b/server.pem\n@@ -0,0 +1,3 @@\n+-----BEGIN CERTIFICATE-----\n+" + keyLine + "\n+-----END CERTIFICATE-----",
	} {
		if got := newMask().Hide(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestValuesFromTheEnvironmentAndFilesAreHiddenWhereverTheyStand(t *testing.T) {
	workspace, home, mask := t.TempDir(), t.TempDir(), newMask()
	for name, text := range map[string]string{
		workspace + "/api/.env":        "\uFEFFexport MAILER='" + random + "' # ours\r\nDB_PASSWORD=postgres\r\nGIT_SHA=891f590c2b7d4e6f8a0b\r\nAPP=my-shop-backend-v2\r\n",
		workspace + "/.env.example":    "API_TOKEN=only-a-sample-0001\n",
		workspace + "/prod.tfvars":     "region = \"eu-north-1\"\nadmin_password = \"correct horse battery\"\n",
		home + "/.netrc":               "machine git.test login me password op3n-sesame\n",
		workspace + "/node_modules/x/": "",
	} {
		if os.MkdirAll(filepath.Dir(name), 0o700) != nil || text != "" && os.WriteFile(name, []byte(text), 0o600) != nil {
			t.Fatal(name)
		}
	}
	mask.AddEnviron([]string{"GH_PAT=a/b+c9999", "PWD=/home/me", "TOKENIZERS_PARALLELISM=false", "API_KEY=ollama", "DB=mysql://me:t0psecret@db"})
	mask.FindFiles(t.Context(), workspace, home)
	const left = " postgres ollama /home/me false 891f590c2b7d4e6f8a0b my-shop-backend-v2 only-a-sample-0001 eu-north-1"
	got := mask.Hide(random + " DB_PASSWORD=postgres correct horse battery op3n-sesame a/b+c9999 a%2Fb%2Bc9999 t0psecret" + left)
	if got = placeholder.ReplaceAllString(got, "■"); got != "■ DB_PASSWORD=■ ■ ■ ■ ■ ■"+left {
		t.Error(got)
	}

	if err := os.WriteFile(workspace+"/api/.env", []byte("NEW_TOKEN=rotated-4-today\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if mask.RereadFiles(); secret.Placeholders(mask.Hide("rotated-4-today")) == nil {
		t.Error("a value that was added later is shown")
	}
}

func shown(text string) string { return placeholder.ReplaceAllString(text, "■") }

func TestANameInSourceCodeIsNoPassword(t *testing.T) {
	const code = "password: Base64String\npassword = b64value\ndsn = 'host=db password=hunter22'\n"
	mask := newMask()
	if got := shown(mask.Hide(mask.In("/shop/a.py").Hide(code))); got != strings.Replace(code, "hunter22", "■", 1) {
		t.Error(got)
	}
}

func TestWhatASecretFileHides(t *testing.T) {
	const uuid = "3f2504e0-4f89-11d3-9a0c-0305e82c3301"
	for _, c := range []struct{ line, value, here, elsewhere string }{
		{`ami = "@"`, "ami-0c55b159cbfafe1f0", "@", "@"}, {`  "@",`, "subnet-0bb1c79de3a1b2c3d", "@", "@"}, {`tenant = "@"`, uuid, "@", "@"},
		{"IMG=@", "Meta-Llama-3-8B-Instruct-Q4_K_M", "@", "@"}, {"TOKEN_MODEL=@", "text-embedding-3-small", "@", "@"},
		{"PASSWORD_HASHER=@", "argon2id", "@", "@"}, {"ACCESS_TOKEN_EXPIRE_MINUTES=@", "1440", "@", "@"},
		{"token_validity = @", "3600", "@", "@"}, {"DB_PASSWORD=@", "$ROOT_PASSWORD", "@", "@"}, {"DB_PASSWORD=@", "${other:-x1}", "@", "@"},
		{"CACHE_KEY=@", "user_profile_cache", "■", "@"}, {"PASSWORD_ENCODER=@", "argon2id", "■", "@"}, {"DB_PASSWORD=@", "password1", "■", "@"},
		{"HEROKU_KEY=@", uuid, "■", "■"}, {"DB_PASSWORD_PROD=@", "hunter22", "■", "■"}, {"DBPASS=@", "hunter22", "■", "■"},
		{"DB_PASSWORD='@'", "$uper5ecret", "■", "■"}, {"DB_PASSWORD=@", "%hunter22", "■", "■"}, {"DB_PASSWORD=@", "{hunter22", "■", "■"},
		{"localhost:5432:*:app:@", "hunter22", "■", "■"}, {"machine h password @ login me", "hunter22", "■", "■"}, {"me,@,https://a.test", random, "■", "■"},
	} {
		mask, fill := newMask(), func(value string) string {
			return strings.Replace(c.line, "@", strings.Replace(value, "@", c.value, 1), 1)
		}
		if got := shown(mask.In(".env").Hide(fill("@"))); got != fill(c.here) {
			t.Errorf("%s became %s", fill("@"), got)
		}
		if got := shown(mask.Hide("def " + c.value)); got != "def "+strings.Replace(c.elsewhere, "@", c.value, 1) {
			t.Errorf("after %s: %s", fill("@"), got)
		}
	}
}

func TestAVariablesValueIsNeverAReference(t *testing.T) {
	mask := newMask()
	mask.AddEnviron([]string{"A_PASS=$UPER5ECRET", "PASS=%hunter22%", "DBPASS={hunter23}", "OLDPWD=hunter24"})
	if got := shown(mask.Hide("$UPER5ECRET %hunter22% {hunter23} hunter24")); got != "■ ■ ■ hunter24" {
		t.Error(got)
	}
}

func TestThePartOfAKeyBeforeItsEndIsHidden(t *testing.T) {
	mask, other := newMask(), random+keyLine[:28]
	got := mask.Hide("sum " + random + "\n@@ -9,4 +9,4 @@\n     " + keyLine + "\n     " + other + "\n     AQ==\n     " + end + "\n-port: 1\n")
	if shown(got) != "sum "+random+"\n@@ -9,4 +9,4 @@\n     ■\n     ■\n     AQ==\n     "+end+"\n-port: 1\n" || shown(mask.Hide(other)) != "■" {
		t.Error(got)
	}
}

func TestWhereAPlaceholderComesBack(t *testing.T) {
	mask := newMask()
	mask.AddKey("server-" + random)
	mask.AddEnviron([]string{"A_TOKEN=first-0001", "B_TOKEN=second-0002"})
	mask.HideMessage("Save second-0002")
	for value, files := range map[string]string{"first-0001": ".env", "second-0002": ".env a.py /etc/.env", "server-" + random: ""} {
		for _, file := range []string{".env", "a.py", "/etc/.env"} {
			if got, _ := mask.View(file, "").Restore(mask.Hide(value)); (got == value) != slices.Contains(strings.Fields(files), file) {
				t.Errorf("%s in %s: %q", value, file, got)
			}
		}
	}
}

func TestRevealingSparesOneValueButNoServersKey(t *testing.T) {
	mask := newMask()
	mask.AddKey("server-" + random)
	mask.AddEnviron([]string{"A_TOKEN=first-0001", "B_TOKEN=second-0002", "C_TOKEN=third-0003"})
	for _, name := range []string{"A_TOKEN", mask.Hide("second-0002"), mask.Hide("server-" + random)} {
		mask.Reveal(name)
	}
	if got := placeholder.ReplaceAllString(mask.Hide("first-0001 second-0002 third-0003 server-"+random), "■"); got != "first-0001 second-0002 ■ ■" {
		t.Error(got)
	}
}

func streamed(text string, size func() int) string {
	stream, out := newMask().Stream(""), strings.Builder{}
	for rest := []byte(text); len(rest) > 0; {
		n := min(len(rest), size())
		out.WriteString(stream.Next(rest[:n]))
		rest = rest[n:]
	}
	return out.String() + stream.Rest()
}

func TestASecretIsHiddenWhereverAChunkEnds(t *testing.T) {
	seeded := rand.New(rand.NewPCG(1, 2))
	for _, text := range marked {
		for _, padding := range []int{0, 56<<10 - 250, 64<<10 - 20} {
			text := strings.Repeat("·", padding/2) + "\t" + text
			if strings.Contains(text, "--- a/") {
				text = strings.Replace(text, "\t", "\n", 1)
			}
			want := "^" + regexp.MustCompile(`«.*?»`).ReplaceAllString(regexp.QuoteMeta(text[padding:]), `.{0,2}`+placeholder.String()) + "$"
			for range 10 {
				got := streamed(strings.NewReplacer("«", "", "»", "").Replace(text), func() int { return 1 + seeded.IntN(1+seeded.IntN(90)) })
				if got[:padding] != text[:padding] || !regexp.MustCompile(want).MatchString(got[padding:]) {
					t.Fatalf("after %d bytes, %q became %q", padding, text[padding:], got[padding:])
				}
			}
		}
	}
}

func TestAnUnfinishedLineIsShownAtOnce(t *testing.T) {
	if got := newMask().Stream("").Next([]byte("Continue? [y/n] ")); got != "Continue? [y/n] " {
		t.Error(got)
	}
}

func FuzzMask(f *testing.F) {
	for _, text := range marked {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(text), uint8(7), false)
	}
	f.Fuzz(func(t *testing.T, text string, size uint8, inEnvFile bool) {
		if strings.Contains(text, "HIDDEN_SECRET_") {
			return
		}
		name, mask := map[bool]string{true: ".env"}[inEnvFile], newMask()
		view := mask.View(name, text)
		if back, err := view.Restore(view.Text); back != text || err != nil || strings.Count(view.Text, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q was shown as %q and came back as %q (%v)", text, view.Text, back, err)
		}
		if got := streamed(text+"\nghp_"+random, func() int { return int(size) + 1 }); strings.Contains(got[strings.LastIndexByte(got, '\n'):], random[2:]) {
			t.Errorf("a token shows in %q", got)
		}
	})
}

// BenchmarkMask passes a megabyte of this project's code through a stream that knows 50 values.
func BenchmarkMask(b *testing.B) {
	var code []byte
	names, _ := filepath.Glob("../../*/*/*/*.go")
	for _, name := range names {
		text, _ := os.ReadFile(name)
		code = append(code, text...)
	}
	code = code[:1<<20]
	mask, seeded := newMask(), rand.New(rand.NewPCG(1, 2))
	for range 50 {
		value := make([]byte, 24)
		for i := range value {
			value[i] = random[seeded.IntN(len(random))]
		}
		mask.AddEnviron([]string{"A_TOKEN=" + string(value)})
	}
	b.SetBytes(int64(len(code)))
	for b.Loop() {
		stream := mask.Stream("")
		for at := 0; at < len(code); at += 32 << 10 {
			stream.Next(code[at : at+32<<10])
		}
		stream.Rest()
	}
}
