package forge

// AccountID is GitHub's id of an organisation or a user.
type AccountID int64
