package board

import "strings"

// tokenSuffix cannot be part of a login on GitHub, so nobody there can pass for a token.
const tokenSuffix = "[token]"

// TokenLogin is what the actions of one of Drover's own tokens are recorded under.
func TokenLogin(name string) Login { return Login(name + tokenSuffix) }

// IsToken reports whether l is a TokenLogin.
func (l Login) IsToken() bool { return strings.HasSuffix(string(l), tokenSuffix) }
