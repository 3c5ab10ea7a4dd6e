package secret_test

import (
	"strings"
	"testing"

	"agent/reins/tools/secret"
)

func TestWhichNamesHoldSecrets(t *testing.T) {
	for want, names := range map[bool]string{
		true: `.env api/.ENV .env.local .env.production .env~ prod.env prod.env.bak .envrc id_rsa keys/id_ed25519_work /home/a/.ssh/deploy
			tls.key example.com.key privkey.pem server.pem cert-key.pem a.p12 .aws/credentials .netrc .npmrc .git-credentials .kube/config
			credentials.json config/secrets.yml app.secrets.toml client_secret_12.json terraform.tfstate credentials.csv me_accessKeys.csv`,
		false: `. .env/ .env.example .env.sample .env.local.template example.env .env.dist env env.go environment.yml .env.d.ts id_rsa.pub
			.ssh/config .ssh/known_hosts cert.pem fullchain.pem ca.pem credentials.go secrets.py secrets.example.yml docs/secrets.md
			keyboard.json config config.json .env/bin/activate`,
	} {
		for name := range strings.FieldsSeq(names) {
			if secret.IsFile(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}
