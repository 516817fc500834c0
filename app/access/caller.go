package access

import (
	"fmt"

	"github.com/drover/drover/app/forge"
)

// Caller is whoever asks a use case for something. The transport that they came
// through vouches for all of it, and the use case enforces it.
type Caller struct {
	// Who is what their actions are recorded under.
	Who   forge.Login
	Role  Role
	Scope Scope
	// Relay is set for a request that another Drover has passed on.
	Relay Relay
}

// Caller is whoever holds the token.
func (t Token) Caller() Caller {
	return Caller{Who: forge.TokenLogin(t.Name), Role: t.Role, Scope: t.Scope}
}

// Operator is whoever has opened the store itself, and so could make any token.
func Operator() Caller {
	return Token{Name: "operator", Role: RoleAdmin, Scope: Everywhere()}.Caller()
}

// IsOperator reports whether the caller may do all that the operator may.
func (c Caller) IsOperator() bool { return c.Role.Includes(RoleAdmin) && c.Scope.Unlimited() }

// Require returns ErrWrongRole unless the caller has a role, or a higher one.
func (c Caller) Require(role Role) error {
	if !c.Role.Includes(role) {
		return fmt.Errorf("%w: it has the role %s; make one with `drover token create --role %s`", ErrWrongRole, c.Role, role)
	}
	return nil
}

// RequireEverywhere is Require for what bears on the whole service.
func (c Caller) RequireEverywhere(role Role) error {
	if c.Role.Includes(role) && !c.Scope.Unlimited() {
		return fmt.Errorf("%w: this bears on every account, and takes the scope *", ErrWrongRole)
	}
	return c.Require(role)
}
