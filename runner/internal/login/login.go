// Package login lends an agent's login to sandboxed sessions.
//
// Most providers' refresh tokens work once, so whoever uses one and fails to save
// its successor logs the user out. A session therefore gets a copy without refresh
// tokens, and nothing is ever copied back. Only the agent's own program writes
// the user's file, under the same locks as the user's CLI.
package login

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// File is where an agent keeps its login, as a JSON object.
type File struct {
	Path string
	// Margin is how long before a token expires the agent begins to refresh it.
	Margin time.Duration
	// Lends says which of its entries a session may have. Others are keys, or logins to other services.
	Lends func(entry string) bool
}

// content is what a session may have of a login.
type content struct {
	data []byte
	// expiries has an entry for each token that can be refreshed. It is zero if the file names no time.
	expiries []time.Time
}

type object map[string]json.RawMessage

var refreshTokenKey = regexp.MustCompile(`(?i)^refresh$|refresh_?token$`)

func (f File) read() (content, error) {
	login, err := readObject(f.Path)
	if err != nil {
		return content{}, err
	}
	maps.DeleteFunc(login, func(entry string, _ json.RawMessage) bool { return !f.Lends(entry) })
	expiries := login.removeRefreshTokens()
	return content{data: login.encode(), expiries: expiries}, nil
}

// Excerpt returns the named keys of a JSON file.
func Excerpt(path string, keys []string) ([]byte, error) {
	whole, err := readObject(path)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(whole, func(key string, _ json.RawMessage) bool { return !slices.Contains(keys, key) })
	return whole.encode(), nil
}

func readObject(path string) (object, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var o object
	if err := json.Unmarshal(data, &o); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return o, nil
}

// removeRefreshTokens empties them at every depth, and returns when their access
// tokens expire. The keys stay, because agents require them.
func (o object) removeRefreshTokens() []time.Time {
	var expiries []time.Time
	for key, value := range o {
		var inner object
		if json.Unmarshal(value, &inner) == nil {
			expiries = append(expiries, inner.removeRefreshTokens()...)
			o[key] = inner.encode()
			continue
		}
		// OpenCode keeps Copilot's lasting token under both names, and sends the one called refresh.
		token := o.text(key)
		if refreshTokenKey.MatchString(key) && token != "" && token != o.text("access") {
			expiries = append(expiries, o.expiry())
			o[key] = json.RawMessage(`""`)
		}
	}
	return expiries
}

func (o object) expiry() time.Time {
	for _, key := range []string{"expiresAt", "expires", "expiry_date"} {
		var milliseconds float64
		if json.Unmarshal(o[key], &milliseconds) == nil && milliseconds > 0 {
			return time.UnixMilli(int64(milliseconds))
		}
	}
	var claims jwt.RegisteredClaims
	_, _, err := jwt.NewParser().ParseUnverified(o.text("access_token"), &claims)
	if err != nil || claims.ExpiresAt == nil {
		return time.Time{}
	}
	return claims.ExpiresAt.Time
}

func (o object) text(key string) string {
	var text string
	_ = json.Unmarshal(o[key], &text) // What is no string stays empty.
	return text
}

func (o object) encode() []byte {
	data, _ := json.Marshal(o) // Every value was read as JSON.
	return data
}
