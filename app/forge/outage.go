package forge

import "errors"

// ErrNoAnswer is wrapped where a person waits for GitHub and it fails, so that they are told whose fault it is.
var ErrNoAnswer = errors.New("GitHub is not answering")
