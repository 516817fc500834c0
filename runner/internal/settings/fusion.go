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
	URL    string `yaml:"url"`
	Model  string `yaml:"model"`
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
