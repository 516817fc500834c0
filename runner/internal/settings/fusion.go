package settings

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/drover/drover/runner/internal/completion"
)

// fusion is the endpoint of that rung, as the file has it.
type fusion struct {
	// URL is the base of an OpenAI-compatible API, below which is `/chat/completions`. It is sent the issue with its thread
	// and attached text, the files to rewrite, and test output.
	URL string `yaml:"url"`
	// Model is the model, as the API names it.
	Model string `yaml:"model"`
	// KeyEnv is the runner's variable that holds the key, if the API takes one. The runner makes the call itself, and treats
	// the key as a secret.
	KeyEnv string `yaml:"key_env"`
}

func (src Source) setFusion(s *Settings, f fusion) error {
	address, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(f.URL), "/"), "/chat/completions"))
	key := strings.TrimSpace(os.Getenv(f.KeyEnv))
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || address.User != nil:
		return errors.New(`fusion needs "url": the base of an OpenAI-compatible API, such as https://api.openai.com/v1`)
	case f.Model == "":
		return errors.New(`fusion needs "model"`)
	case f.KeyEnv != "" && key == "": // The value is not repeated, as it may be the key itself.
		return errors.New(`"key_env" must name a variable that is set for the runner`)
	case key != "" && key == strings.TrimSpace(src.Token):
		return fmt.Errorf("%s would give away the runner's own token", f.KeyEnv)
	}
	s.Fusion = completion.Endpoint{URL: address.String(), Model: f.Model, Key: key}
	return nil
}
