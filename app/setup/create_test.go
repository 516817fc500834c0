package setup

import (
	"context"
	"errors"
	"testing"
)

// lossyVault stores what it is given, and then fails, as when the answer is lost.
type lossyVault struct{ stored *Credentials }

func (v *lossyVault) Load(context.Context) (Credentials, error) {
	if v.stored == nil {
		return Credentials{}, ErrNoApp
	}
	return *v.stored, nil
}

func (v *lossyVault) Save(_ context.Context, credentials Credentials) error {
	v.stored = &credentials
	return errors.New("connection reset")
}

func TestAKeyThatIsStoredIsNotCalledLost(t *testing.T) {
	flow := Flow{Vault: &lossyVault{}}
	if err := flow.keep(t.Context(), Credentials{Code: "the code's hash"}, true); err != nil {
		t.Errorf("keeping it gave %v", err)
	}
}
