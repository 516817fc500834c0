package aws

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/drover/drover/app/setup"
)

// ErrEmptySecret is the answer for a secret that has no value yet.
var ErrEmptySecret = errors.New("it has no value")

// Secret reads the text of the secret with this name or ARN.
func (a *Account) Secret(ctx context.Context, id string) (string, error) {
	secret, err := a.secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
	if _, empty := errors.AsType[*types.ResourceNotFoundException](err); empty {
		err = fmt.Errorf("%w: %w", ErrEmptySecret, err)
	}
	if err != nil {
		return "", fmt.Errorf("read the secret %s: %w", id, err)
	}
	return strings.TrimSpace(sdk.ToString(secret.SecretString)), nil
}

// PutSecret gives a secret a new text.
func (a *Account) PutSecret(ctx context.Context, id, text string) error {
	_, err := a.secrets.PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{SecretId: &id, SecretString: &text})
	return err
}

// Vault keeps the App's credentials in a secret that starts with no value, as
// the same JSON that `drover serve` keeps in a file.
type Vault struct {
	account *Account
	id      string
}

// Vault is the one in the secret with this name or ARN.
func (a *Account) Vault(id string) *Vault { return &Vault{account: a, id: id} }

// Load reads the credentials, or returns setup.ErrNoApp.
func (v *Vault) Load(ctx context.Context) (credentials setup.Credentials, err error) {
	text, err := v.account.Secret(ctx, v.id)
	if errors.Is(err, ErrEmptySecret) || text == trialText {
		return credentials, setup.ErrNoApp
	} else if err != nil {
		return credentials, err
	}
	if err := json.Unmarshal([]byte(text), &credentials); err != nil {
		return credentials, fmt.Errorf("the secret %s does not hold the JSON of credentials.json: %w", v.id, err)
	}
	return credentials, nil
}

// Save stores the credentials, and only over the revision before them.
func (v *Vault) Save(ctx context.Context, credentials setup.Credentials) error {
	if err := credentials.Follows(ctx, v); err != nil {
		return err
	}
	// Secrets Manager refuses a second text for one version, which settles a race.
	version := fmt.Sprint("drover-setup-credentials-version-", credentials.Revision+1)
	text, err := json.Marshal(credentials)
	if err != nil {
		return err
	}
	_, err = v.account.secrets.PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{
		SecretId: &v.id, SecretString: new(string(text)), ClientRequestToken: &version,
	})
	if _, taken := errors.AsType[*types.ResourceExistsException](err); taken {
		return setup.ErrVaultChanged
	}
	return v.failure(err)
}

// trialText is what Check writes. A secret's first version always becomes the current one, so Load can meet it.
const trialText = "Drover has no App yet."

// Check writes a version that replaces no other. Doing so again adds none.
func (v *Vault) Check(ctx context.Context) error {
	_, err := v.account.secrets.PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{
		SecretId: &v.id, SecretString: new(trialText),
		ClientRequestToken: new("drover-setup-credentials-version-trial"), VersionStages: []string{"drover-trial"},
	})
	return v.failure(err)
}

func (v *Vault) failure(err error) error {
	if err != nil {
		return fmt.Errorf("write the secret %s: %w", v.id, err)
	}
	return nil
}
