package secret

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// WhyAsk is the reason to give when a call would show a file for which IsFile holds.
const WhyAsk = "usually holds secrets"

// IsFile reports whether a path names a file that usually holds keys or passwords. It follows no link, so ask about both ends of one.
func IsFile(name string) bool {
	name = strings.ToLower(filepath.ToSlash(name))
	folder, base := path.Split(name)
	return base != "" && !isPublic(base) && holdsSecrets(path.Base(folder), withoutBackup(base))
}

// hasSecretValues reports whether a file's random-looking values are secrets, whatever they are called.
// Terraform's variables are among them, though reading them needs no approval. Its state is not, being full of IDs.
func hasSecretValues(name string) bool {
	if strings.HasSuffix(name, ".tfvars") || strings.HasSuffix(name, ".tfvars.json") {
		return !isPublic(path.Base(name))
	}
	return IsFile(name) && !strings.Contains(path.Base(name), ".tfstate")
}

// isSource reports whether a file is in a language in which a word without quotes is never a text.
func isSource(name string) bool {
	return slices.Contains(strings.Fields(".go .js .jsx .mjs .ts .tsx .py .rb .rs .java .kt .scala .swift .dart .c .h .cc .cpp .cs .php .lua"), path.Ext(name))
}

func isPublic(base string) bool {
	for part := range strings.FieldsFuncSeq(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		switch part {
		case "example", "sample", "template", "tmpl", "dist", "defaults":
			return !slices.Contains([]string{".key", ".pem"}, path.Ext(base)) // as in example.com.key
		}
	}
	return strings.HasSuffix(base, ".pub")
}

func withoutBackup(base string) string {
	for _, suffix := range []string{"~", ".bak", ".old", ".orig", ".backup"} {
		base = strings.TrimSuffix(base, suffix)
	}
	return base
}

func holdsSecrets(folder, base string) bool {
	switch base {
	case ".envrc", ".dev.vars", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials",
		".vault-token", ".s3cfg", ".dockercfg", "credentials", ".credentials", "kubeconfig":
		return true
	}
	switch folder + "/" + base {
	case ".kube/config", ".docker/config.json", "gh/hosts.yml", "etc/shadow":
		return true
	}
	extension := path.Ext(base)
	stem := strings.TrimSuffix(base, extension)
	switch extension {
	case ".env", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".tfstate":
		return true
	case ".pem":
		return strings.Contains(stem, "key") || stem != "ca" && !containsAny(stem, "cert", "chain", "bundle", "public")
	case ".json", ".yaml", ".yml", ".toml", ".ini", ".properties", ".csv":
		if namesSecrets(stem) {
			return true
		}
	case ".go", ".js", ".ts", ".py", ".md":
		return false
	}
	return startsWithAny(base, ".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519") ||
		folder == ".ssh" && !startsWithAny(base, "config", "known_hosts", "authorized_keys")
}

func namesSecrets(stem string) bool {
	last := stem[strings.LastIndexAny(stem, "._-")+1:]
	return last == "credentials" || last == "secrets" || last == "secret" || last == "accesskeys" ||
		startsWithAny(stem, "secrets.", "credentials.", "client_secret", "service-account", "service_account")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func startsWithAny(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}
