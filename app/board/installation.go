package board

import (
	"time"

	"github.com/drover/drover/app/forge"
)

// Installation is the App on one account. It is stored as JSON.
type Installation struct {
	ID        forge.InstallationID `json:"id"`
	Account   forge.Login          `json:"account"`
	AccountID forge.AccountID      `json:"account_id,omitempty"`
	// Organization is false for a personal account.
	Organization bool     `json:"organization"`
	Standing     Standing `json:"standing"`
	// Permissions are those that the account has granted, by GitHub's names.
	Permissions map[string]Access `json:"permissions"`
	Events      []string          `json:"events"`
	CreatedAt   time.Time         `json:"created_at,omitzero"`
	UpdatedAt   time.Time         `json:"updated_at"`
	// ReadAt is when its repositories were last listed, by GitHub's clock.
	ReadAt time.Time `json:"read_at,omitzero"`
}

// Access is the level of a permission.
type Access string

// The levels of a permission.
const (
	ReadAccess  Access = "read"
	WriteAccess Access = "write"
)
