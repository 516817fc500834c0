package provider

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"encoding/hex"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/crypto/scrypt"

	"github.com/drover/drover/app/job"
)

const geminiAPI = "https://generativelanguage.googleapis.com"

func (p *plan) gemini() {
	p.access.Quiet = []job.Host{"play.googleapis.com"}
	var settings layers
	for _, path := range p.Settings {
		if filepath.Base(path) == ".env" {
			p.adoptDotenv(path)
		} else {
			settings = append(settings, p.read(path))
		}
	}
	method := settings.at("security", "auth").text("selectedType")
	switch {
	case method == "oauth-personal":
		p.hold("your Google login", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com")
		p.access.Lends = func(string) bool { return true }
	case method == "vertex-ai" && p.env["GOOGLE_API_KEY"] == "":
		p.vertex(p.env["GOOGLE_CLOUD_LOCATION"])
	case method == "vertex-ai":
		p.geminiKey("GOOGLE_API_KEY", "GOOGLE_VERTEX_BASE_URL", "https://aiplatform.googleapis.com")
	default:
		if p.env["GEMINI_API_KEY"] == "" {
			p.env["GEMINI_API_KEY"] = savedGeminiKey(p.Account)
		}
		if method == "" && p.env["GOOGLE_GEMINI_BASE_URL"] == "" {
			// With a base URL, Gemini would take itself to be behind a company's gateway.
			settings[0].make("security", "auth")["selectedType"] = "gemini-api-key"
		}
		p.geminiKey("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", geminiAPI)
	}
}

func (p *plan) geminiKey(keyVariable, baseVariable, standard string) {
	r := p.newRoute()
	r.hideVariables(keyVariable)
	r.addHeaders(strings.Split(p.take("GEMINI_CLI_CUSTOM_HEADERS"), ","))
	p.env[baseVariable] = r.open(cmp.Or(p.env[baseVariable], standard))
}

// adoptDotenv moves a file's variables to the environment, which wins over them.
func (p *plan) adoptDotenv(path string) {
	content := readSmall(path)
	if content == "" {
		return
	}
	configured, err := godotenv.Unmarshal(strings.TrimPrefix(content, "\uFEFF"))
	if err != nil {
		p.fail("%s has a syntax error", path)
	}
	for name, value := range configured {
		if _, set := p.env[name]; !set {
			p.adopt(name, value)
		}
	}
	p.access.Files[path] = []byte("\n")
}

// savedGeminiKey returns the key that Gemini saves where there is no keyring, or
// nothing. The file's cipher is keyed by the names of the machine and the user alone.
func savedGeminiKey(path string) string {
	var parts [][]byte
	for part := range strings.SplitSeq(strings.TrimSpace(readSmall(path)), ":") {
		decoded, _ := hex.DecodeString(part) // A damaged part fails to open below.
		parts = append(parts, decoded)
	}
	me, err := user.Current()
	if err != nil || len(parts) != 3 {
		return ""
	}
	nonce, tag, sealed := parts[0], parts[1], parts[2]
	host, _ := os.Hostname()
	// The parameters are the defaults of Node.js. With them, these two calls cannot fail.
	key, _ := scrypt.Key([]byte("gemini-cli-oauth"), []byte(host+"-"+me.Username+"-gemini-cli"), 1<<14, 8, 1, 32)
	block, _ := aes.NewCipher(key)
	gcm, err := cipher.NewGCMWithNonceSize(block, len(nonce))
	if err != nil {
		return ""
	}
	plain, _ := gcm.Open(nil, nonce, append(sealed, tag...), nil) // What does not open holds no key.
	services, _ := decode(path, string(plain))
	saved, _ := decode(path, services.at("gemini-cli-api-key").text("default-api-key"))
	return saved.at("token").text("accessToken")
}
